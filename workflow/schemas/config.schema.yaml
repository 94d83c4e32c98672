# Written by `make schemas`.
$defs:
  DataAccess:
    additionalProperties: false
    properties:
      cache: {title: Cache, type: string}
      download: {title: Download, type: boolean}
      mirror:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Mirror
      on_unreachable:
        enum: [skip, fail]
        title: On Unreachable
        type: string
    title: DataAccess
    type: object
  Pin:
    additionalProperties: false
    properties:
      folder:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
        title: Folder
      sha256: {pattern: '^[0-9a-f]{64}$', title: Sha256, type: string}
      urls:
        items: {pattern: '^https?://', type: string}
        minItems: 1
        title: Urls
        type: array
    title: Pin
    type: object
  PublicData:
    additionalProperties: false
    properties:
      credit: {default: '', title: Credit, type: string}
      files:
        additionalProperties: {$ref: '#/$defs/Pin'}
        default: {}
        title: Files
        type: object
    title: PublicData
    type: object
$schema: https://json-schema.org/draft/2020-12/schema
additionalProperties: false
description: The configuration of a run. Each key's default is in config/config.yaml.
properties:
  block: {minimum: 1, title: Block, type: integer}
  data: {$ref: '#/$defs/DataAccess'}
  datasets:
    additionalProperties: {$ref: '#/$defs/PublicData'}
    title: Datasets
    type: object
  experiments:
    items: {type: string}
    minItems: 1
    title: Experiments
    type: array
  methods:
    anyOf:
    - {type: string}
    - items: {type: string}
      type: array
    - {type: 'null'}
    default: null
    title: Methods
  on_request:
    items: {type: string}
    title: On Request
    type: array
  overrides:
    additionalProperties: {additionalProperties: true, type: object}
    title: Overrides
    type: object
  parts: {minimum: 1, title: Parts, type: integer}
  restarts: {maximum: 1000, minimum: 1, title: Restarts, type: integer}
  results: {pattern: '^[^{}]+$', title: Results, type: string}
  seed: {maximum: 1000000, minimum: 0, title: Seed, type: integer}
title: Config
type: object
