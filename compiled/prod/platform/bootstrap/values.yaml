kustomizeController:
  container:
    additionalArgs:
    - --concurrent=20
    - --requeue-dependency=10s
helmController:
  container:
    additionalArgs:
    - --concurrent=20
    - --requeue-dependency=10s
imageAutomationController:
  create: false
imageReflectionController:
  create: false
