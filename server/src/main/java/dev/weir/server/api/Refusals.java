package dev.weir.server.api;

import dev.weir.server.http.Response;
import dev.weir.spring.rule.ProblemBodies;
import dev.weir.spring.rule.Refusal;
import dev.weir.spring.rule.ResponseFields;

/** Answers a refusal as the servlet filter does. */
public record Refusals(ResponseFields fields, ProblemBodies bodies) {

  public Response answer(Refusal refusal) {
    Response response = new Response().status(refusal.status());
    fields.describeRefusal(refusal, response::header);
    return response.body(ProblemBodies.CONTENT_TYPE, bodies.of(refusal));
  }
}
