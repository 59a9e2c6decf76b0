classes: [tier.standard]
parameters:
  tenant:
    owners: [former-team]
    state: retired
    gpu: {whole: {limit: 1}}
