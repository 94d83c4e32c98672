$schema: https://json-schema.org/draft/2020-12/schema
description: An experiment file, format 1. docs/experiments.md explains each key.
type: object
additionalProperties: false
required: [format, data, methods, metrics]
properties:
  format: {const: 1}
  title: {type: string}
  description: {type: string}
  source: {type: string}
  targets: {$ref: "#/$defs/names"}
  data:
    if: {type: array}
    then: {minItems: 1, items: {$ref: "#/$defs/data"}}
    else: {$ref: "#/$defs/data"}
  split:
    type: object
    additionalProperties: false
    properties:
      test: {type: number, exclusiveMinimum: 0}
      validation: {type: number, exclusiveMinimum: 0}
      folds: {if: {type: string}, then: {const: groups}, else: {type: integer, minimum: 2}}
  tuning:
    type: object
    additionalProperties: false
    properties:
      metric: {type: string}
      restarts: {type: integer, minimum: 1}
  methods:
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      if: {type: object, required: [restarts_of]}
      then: {$ref: "#/$defs/borrowed_method"}
      else: {$ref: "#/$defs/method"}
  metrics: {$ref: "#/$defs/names", minItems: 1}
  differences:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [method, minus]
      properties:
        method: {type: string}
        minus: {type: string}
        metric: {type: string}
        at: {type: number}
  figures:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [id, kind, caption]
      properties:
        id: {$ref: "#/$defs/name"}
        kind:
          enum: [intervals, restarts, spread, differences, curves, confusions, timings,
            components, regions, embedding, topics, weights]
        caption: {type: string}
        methods: {$ref: "#/$defs/names"}
        metrics: {$ref: "#/$defs/names"}
        at: {type: number}
        x_label: {type: string}
        by_case: {type: boolean}
        bands: {type: boolean}
        share_y: {type: boolean}
        log_x: {type: boolean}
  claims:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [id, text]
      if: {required: [untested]}
      else: {required: [metric, method]}
      dependentRequired: {ties: [within], within: [ties]}
      properties:
        id: {$ref: "#/$defs/name"}
        text: {type: string}
        source: {type: string}
        published: {type: [number, string]}
        metric: {type: string}
        method: {type: string}
        at: {type: number}
        at_most: {type: number}
        at_least: {type: number}
        beats: {type: string}
        ties: {type: [string, number]}
        within: {type: number, exclusiveMinimum: 0}
        note: {type: string}
        gap: {type: string}
        untested: {type: string}
  relative_to: {type: string}
  conclude: {type: boolean}
  export:
    type: object
    additionalProperties: false
    required: [file, methods]
    properties:
      file: {type: string, pattern: '^[\w-]+\.npz$'}
      methods: {$ref: "#/$defs/names", minItems: 1}

$defs:
  name: {type: string, pattern: "^[A-Za-z][A-Za-z0-9_-]*$"}
  names: {type: array, uniqueItems: true, items: {$ref: "#/$defs/name"}}
  select: {enum: [training_objective, validation, average]}
  grid: {type: object, additionalProperties: {type: array, minItems: 1}}
  data:
    type: [string, object]
    if: {type: object, required: [file]}
    then:
      additionalProperties: false
      required: [label]
      properties:
        file: {type: string, pattern: '\.parquet$'}
        label: {type: string}
        group: {type: string}
    else:
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        params: {type: object}
        repeats: {type: integer, minimum: 2}
  borrowed_method:
    additionalProperties: false
    properties:
      label: {type: string}
      restarts_of: {type: string}
      select: {$ref: "#/$defs/select"}
  method:
    type: object
    additionalProperties: false
    required: [estimator]
    properties:
      label: {type: string}
      estimator: {type: string}
      params: {type: object}
      steps:
        type: array
        items:
          type: object
          additionalProperties: false
          required: [estimator]
          properties:
            estimator: {type: string}
            params: {type: object}
      grid:
        if: {type: array}
        then: {minItems: 1, items: {$ref: "#/$defs/grid"}}
        else: {$ref: "#/$defs/grid"}
      sweep:
        type: object
        minProperties: 1
        maxProperties: 1
        additionalProperties: {type: array, minItems: 1, uniqueItems: true, items: {type: number}}
      select: {$ref: "#/$defs/select"}
      restarts: {type: integer, minimum: 1}
      training:
        type: object
        additionalProperties: false
        properties:
          labels_per_class: {type: integer, minimum: 1}
          training_size: {type: integer, minimum: 2}
          unlabelled: {type: boolean}
          gap_shares: {type: array, items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}}
