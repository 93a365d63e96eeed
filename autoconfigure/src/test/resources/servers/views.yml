weir.policies.everything: { paths: /**, limits: 2/m }
