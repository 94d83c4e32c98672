$schema: https://json-schema.org/draft/2020-12/schema
description: The configuration of a run. Defaults are in config/config.yaml.
type: object
additionalProperties: false
properties:
  experiments: {type: array, minItems: 1, items: {type: string}}
  restarts: {type: integer, minimum: 1, maximum: 1000}
  block: {type: integer, minimum: 1}
  seed: {type: integer, minimum: 0, maximum: 1000000}
  results: {type: string, pattern: "^[^{}]+$"}
  data:
    type: object
    additionalProperties: false
    properties:
      mirror: {type: [string, "null"]}
      cache: {type: string}
      download: {type: boolean}
      on_unreachable: {enum: [skip, fail]}
  overrides: {type: object, additionalProperties: {type: object}}
  datasets:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        credit: {type: string}
        files:
          type: object
          additionalProperties:
            type: object
            additionalProperties: false
            properties:
              folder: {type: string}
              sha256: {type: string, pattern: "^[0-9a-f]{64}$"}
              urls: {type: array, minItems: 1, items: {type: string, pattern: "^https?://"}}
