# Written by `make schemas`.
$defs:
  BorrowedMethod:
    additionalProperties: false
    description: A method that reuses another's restarts, with a different ``select``
      rule.
    properties:
      label:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Label
      restarts_of: {title: Restarts Of, type: string}
      select:
        anyOf:
        - enum: [training_objective, average, oracle]
          type: string
        - {type: 'null'}
        default: null
        title: Select
    required: [restarts_of]
    title: BorrowedMethod
    type: object
  Claim:
    additionalProperties: false
    properties:
      at:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: 'null'}
        default: null
        title: At
      at_least:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: 'null'}
        default: null
        title: At Least
      at_most:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: 'null'}
        default: null
        title: At Most
      beats:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Beats
      choices:
        additionalProperties:
          anyOf:
          - items:
              anyOf:
              - {type: integer}
              - {type: number}
            type: array
          - additionalProperties:
              anyOf:
              - {type: integer}
              - {type: number}
              - {$ref: '#/$defs/Comparison'}
            type: object
        default: {}
        title: Choices
        type: object
      data:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Data
      divided_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Divided By
      each:
        default: []
        items:
          anyOf:
          - {type: integer}
          - {type: number}
          - {$ref: '#/$defs/Comparison'}
        title: Each
        type: array
      gap: {default: '', title: Gap, type: string}
      headline: {default: '', title: Headline, type: string}
      id: {pattern: '^[A-Za-z][A-Za-z0-9_-]*$', title: Id, type: string}
      inferred: {default: false, title: Inferred, type: boolean}
      kind:
        default: ours
        enum: [source, substitute, ours]
        title: Kind
        type: string
      method: {default: '', title: Method, type: string}
      metric: {default: '', title: Metric, type: string}
      minus:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Minus
      note: {default: '', title: Note, type: string}
      primary:
        anyOf:
        - additionalProperties:
            anyOf:
            - {type: string}
            - {type: integer}
            - {type: number}
          type: object
        - {const: false, type: boolean}
        default: {}
        title: Primary
      primary_reason: {default: '', title: Primary Reason, type: string}
      published:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: string}
        - {type: 'null'}
        default: null
        title: Published
      quote: {default: '', title: Quote, type: string}
      same_test_rows: {default: false, title: Same Test Rows, type: boolean}
      source:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Source
      tested_by:
        default: []
        items: {type: string}
        title: Tested By
        type: array
      text: {title: Text, type: string}
      threshold_reason: {default: '', title: Threshold Reason, type: string}
      ties:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: string}
        - {type: 'null'}
        default: null
        title: Ties
      tolerance:
        anyOf:
        - anyOf:
          - {type: integer}
          - {type: number}
          gt: 0
        - {type: 'null'}
        default: null
        title: Tolerance
      untested:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Untested
      within:
        anyOf:
        - anyOf:
          - {type: integer}
          - {type: number}
          gt: 0
        - {type: 'null'}
        default: null
        title: Within
    required: [id, text]
    title: Claim
    type: object
  Comparison:
    additionalProperties: false
    description: One method's score, or a contrast of two methods, and the rule that
      it must meet.
    properties:
      at:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: 'null'}
        default: null
        title: At
      at_least:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: 'null'}
        default: null
        title: At Least
      at_most:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: 'null'}
        default: null
        title: At Most
      beats:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Beats
      data:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Data
      divided_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Divided By
      method: {default: '', title: Method, type: string}
      metric: {default: '', title: Metric, type: string}
      minus:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Minus
      published:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: string}
        - {type: 'null'}
        default: null
        title: Published
      ties:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: string}
        - {type: 'null'}
        default: null
        title: Ties
      tolerance:
        anyOf:
        - anyOf:
          - {type: integer}
          - {type: number}
          gt: 0
        - {type: 'null'}
        default: null
        title: Tolerance
      within:
        anyOf:
        - anyOf:
          - {type: integer}
          - {type: number}
          gt: 0
        - {type: 'null'}
        default: null
        title: Within
    title: Comparison
    type: object
  Contrast:
    additionalProperties: false
    properties:
      at:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: 'null'}
        default: null
        title: At
      method: {title: Method, type: string}
      metric:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Metric
      minus: {title: Minus, type: string}
    required: [method, minus]
    title: Contrast
    type: object
  Damage:
    additionalProperties: false
    properties:
      codes:
        default: []
        items: {minimum: 2, type: integer}
        title: Codes
        type: array
      gaps:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Gaps
      wrong_cells:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Wrong Cells
      wrong_labels:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Wrong Labels
    title: Damage
    type: object
  Export:
    additionalProperties: false
    properties:
      file: {pattern: '^[\w-]+\.npz$', title: File, type: string}
      methods:
        items: {type: string}
        minItems: 1
        title: Methods
        type: array
    required: [file, methods]
    title: Export
    type: object
  FigureSpec:
    additionalProperties: false
    properties:
      at:
        anyOf:
        - {type: integer}
        - {type: number}
        - {type: 'null'}
        default: null
        title: At
      bands: {default: true, title: Bands, type: boolean}
      by_case: {default: false, title: By Case, type: boolean}
      caption: {title: Caption, type: string}
      id: {pattern: '^[A-Za-z][A-Za-z0-9_-]*$', title: Id, type: string}
      kind: {title: Kind, type: string}
      log_x: {default: false, title: Log X, type: boolean}
      marks:
        additionalProperties:
          anyOf:
          - {type: integer}
          - {type: number}
        default: {}
        title: Marks
        type: object
      methods:
        anyOf:
        - items: {type: string}
          type: array
        - {type: 'null'}
        default: null
        title: Methods
      metrics:
        anyOf:
        - items: {type: string}
          type: array
        - {type: 'null'}
        default: null
        title: Metrics
      share_y: {default: false, title: Share Y, type: boolean}
      with_differences: {default: false, title: With Differences, type: boolean}
      x_label:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: X Label
    required: [id, kind, caption]
    title: FigureSpec
    type: object
  FileData:
    additionalProperties: false
    properties:
      date_order:
        anyOf:
        - enum: [dmy, mdy, ymd]
          type: string
        - {type: 'null'}
        default: null
        title: Date Order
      decimal:
        anyOf:
        - enum: [., ',']
          type: string
        - {type: 'null'}
        default: null
        title: Decimal
      delimiter:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Delimiter
      encoding:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Encoding
      file: {title: File, type: string}
      group:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Group
      header:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
        default: null
        title: Header
      header_rows:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
        title: Header Rows
      ignore:
        default: []
        items: {type: string}
        title: Ignore
        type: array
      keep:
        anyOf:
        - items: {type: string}
          type: array
        - {const: all, type: string}
        default: []
        title: Keep
      keep_totals: {default: false, title: Keep Totals, type: boolean}
      label: {title: Label, type: string}
      missing:
        default: []
        items: {type: string}
        title: Missing
        type: array
      positive:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Positive
      repeats:
        anyOf:
        - {minimum: 2, type: integer}
        - {type: 'null'}
        default: null
        title: Repeats
      sheet:
        anyOf:
        - {type: string}
        - {type: integer}
        - {type: 'null'}
        default: null
        title: Sheet
      time:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Time
    required: [file, label]
    title: FileData
    type: object
  Method:
    additionalProperties: false
    properties:
      choices:
        additionalProperties:
          items: {}
          minItems: 1
          type: array
        default: {}
        title: Choices
        type: object
      estimator: {title: Estimator, type: string}
      grid:
        anyOf:
        - additionalProperties:
            items: {}
            minItems: 1
            type: array
          type: object
        - items:
            additionalProperties:
              items: {}
              minItems: 1
              type: array
            type: object
          type: array
        default: null
        title: Grid
      label:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Label
      params:
        additionalProperties: true
        default: {}
        title: Params
        type: object
      resources:
        $ref: '#/$defs/Resources'
        default: {conda: null, mem_mb: null, parts: null, runtime: null, threads: null}
      restarts:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Restarts
      select:
        anyOf:
        - enum: [training_objective, validation, average, oracle]
          type: string
        - {type: 'null'}
        default: null
        title: Select
      steps:
        default: []
        items: {$ref: '#/$defs/Step'}
        title: Steps
        type: array
      sweep:
        additionalProperties:
          items:
            anyOf:
            - {type: integer}
            - {type: number}
          minItems: 1
          type: array
        default: {}
        maxProperties: 1
        title: Sweep
        type: object
      training:
        $ref: '#/$defs/TrainingRows'
        default: {gap_shares: null, labels_per_class: null, training_size: null, unlabelled: true}
    required: [estimator]
    title: Method
    type: object
  NamedData:
    additionalProperties: false
    properties:
      alias:
        anyOf:
        - {pattern: '^[A-Za-z][A-Za-z0-9_-]*$', type: string}
        - {type: 'null'}
        default: null
        title: Alias
      name: {title: Name, type: string}
      params:
        additionalProperties: true
        default: {}
        title: Params
        type: object
      repeats:
        anyOf:
        - {minimum: 2, type: integer}
        - {type: 'null'}
        default: null
        title: Repeats
    required: [name]
    title: NamedData
    type: object
  Resources:
    additionalProperties: false
    description: What each job of a method needs. None of it changes a result.
    properties:
      conda:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Conda
      mem_mb:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Mem Mb
      parts:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Parts
      runtime:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Runtime
      threads:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Threads
    title: Resources
    type: object
  Split:
    additionalProperties: false
    properties:
      folds:
        anyOf:
        - {minimum: 2, type: integer}
        - {const: groups, type: string}
        - {type: 'null'}
        default: null
        title: Folds
      test:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {const: training, type: string}
        - {type: 'null'}
        default: null
        title: Test
      validation:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Validation
    title: Split
    type: object
  Step:
    additionalProperties: false
    properties:
      estimator: {title: Estimator, type: string}
      params:
        additionalProperties: true
        default: {}
        title: Params
        type: object
    required: [estimator]
    title: Step
    type: object
  TrainingRows:
    additionalProperties: false
    properties:
      gap_shares:
        anyOf:
        - items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
          type: array
        - {type: 'null'}
        default: null
        title: Gap Shares
      labels_per_class:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Labels Per Class
      training_size:
        anyOf:
        - {minimum: 2, type: integer}
        - {type: 'null'}
        default: null
        title: Training Size
      unlabelled: {default: true, title: Unlabelled, type: boolean}
    title: TrainingRows
    type: object
  TuningRule:
    additionalProperties: false
    properties:
      extend: {default: 0, minimum: 0, title: Extend, type: integer}
      metric:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Metric
      once: {default: false, title: Once, type: boolean}
      restarts: {default: 4, minimum: 1, title: Restarts, type: integer}
    title: TuningRule
    type: object
$schema: https://json-schema.org/draft/2020-12/schema
additionalProperties: false
description: An experiment file, format 1. docs/experiments.md explains each key.
properties:
  claims:
    default: []
    items: {$ref: '#/$defs/Claim'}
    title: Claims
    type: array
  conclude: {default: false, title: Conclude, type: boolean}
  damage:
    anyOf:
    - {$ref: '#/$defs/Damage'}
    - {type: 'null'}
    default: null
  data:
    anyOf:
    - {type: string}
    - oneOf:
      - {$ref: '#/$defs/FileData'}
      - {$ref: '#/$defs/NamedData'}
    - items:
        anyOf:
        - {type: string}
        - oneOf:
          - {$ref: '#/$defs/FileData'}
          - {$ref: '#/$defs/NamedData'}
      type: array
    title: Data
  description: {default: '', title: Description, type: string}
  differences:
    default: []
    items: {$ref: '#/$defs/Contrast'}
    title: Differences
    type: array
  export:
    anyOf:
    - {$ref: '#/$defs/Export'}
    - {type: 'null'}
    default: null
  figures:
    default: []
    items: {$ref: '#/$defs/FigureSpec'}
    title: Figures
    type: array
  format: {const: 1, title: Format, type: integer}
  methods:
    minProperties: 1
    patternProperties:
      ^[A-Za-z][A-Za-z0-9_-]*$:
        oneOf:
        - {$ref: '#/$defs/BorrowedMethod'}
        - {$ref: '#/$defs/Method'}
    title: Methods
    type: object
  metrics:
    items: {type: string}
    minItems: 1
    title: Metrics
    type: array
  relative_to:
    anyOf:
    - {type: string}
    - {type: 'null'}
    default: null
    title: Relative To
  resources:
    $ref: '#/$defs/Resources'
    default: {conda: null, mem_mb: null, parts: null, runtime: null, threads: null}
  slow_fits: {default: false, title: Slow Fits, type: boolean}
  source: {default: '', title: Source, type: string}
  split:
    $ref: '#/$defs/Split'
    default: {folds: null, test: null, validation: null}
  targets:
    default: []
    items: {pattern: '^[A-Za-z][A-Za-z0-9_-]*$', type: string}
    title: Targets
    type: array
  title: {default: '', title: Title, type: string}
  tuning:
    $ref: '#/$defs/TuningRule'
    default: {extend: 0, metric: null, once: false, restarts: 4}
required: [format, data, methods, metrics]
title: Experiment
type: object
