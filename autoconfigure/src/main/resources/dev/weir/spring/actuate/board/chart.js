/** The least round number that is no smaller than the peak, and has a round half. */
function ceiling(peak) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(peak, 1)));
  return unit * [1, 2, 3, 4, 6, 8, 10].find(step => step * unit >= peak);
}

/** Puts a chart in the holder, and returns a function that draws a series in it and returns the top of its scale. */
function chartIn(holder, averageMs = 0) {
  const svg = holder.appendChild(fromTemplate('chart'));
  return (series, { from, to }) => {
    const lines = OUTCOMES.map(outcome => series.rates(outcome, averageMs).filter(point => point.at >= from));
    const peaks = lines.map(points => Math.max(0, ...points.map(point => point.rate)));
    const top = ceiling(Math.max(...peaks));
    OUTCOMES.forEach((outcome, i) => {
      // An outcome that never happened would only hide the others along the axis.
      const points = peaks[i] === 0 ? [] : lines[i].map(({ at, rate }) =>
        [(1000 * (at - from)) / (to - from), 100 - (100 * rate) / top].map(n => n.toFixed(1)));
      const line = points.length ? `M${points.join('L')}` : '';
      svg.querySelector(`.line.${outcome}`).setAttribute('d', line);
      svg.querySelector(`.area.${outcome}`)?.setAttribute('d', line && `${line}V100H${points[0][0]}Z`);
    });
    const [admitted, refused, shadow] = peaks.map(perSecond);
    svg.setAttribute('aria-label', `Peaks a second: ${admitted} admitted, ${refused} refused, ${shadow} that shadow would refuse`);
    return top;
  };
}
