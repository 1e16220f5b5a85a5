spring:
  autoconfigure:
    exclude: ""
  artemis:
    mode: embedded
