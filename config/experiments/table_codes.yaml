format: 1
title: Columns of meaningless codes
description: >-
  Eight public tables each get two columns of random codes, with 1,000 and 200 levels, like a
  postcode and a product number that say nothing. Each method is fitted with and without them.
targets: [tables]
data:
  - {name: attrition, repeats: 5}
  - {name: cells, repeats: 5}
  - {name: Chile, repeats: 5}
  - {name: credit_data, repeats: 5}
  - {name: email, repeats: 5}
  - {name: mlc_churn, repeats: 5}
  - {name: OJ, repeats: 5}
  - {name: wa_churn, repeats: 5}
damage: {codes: [1000, 200]}
split: {test: 0.3}
slow_fits: true
methods:
  ours:
    label: TableClassifier
    estimator: multicond.TableClassifier
  ours_without:
    label: TableClassifier, without the codes
    steps: [{estimator: multicond.baselines.mixed_tables.without_random_codes}]
    estimator: multicond.TableClassifier
  lightgbm:
    label: LightGBM
    estimator: multicond.baselines.optional_boosting.FoldedLightGBMClassifier
  lightgbm_without:
    label: LightGBM, without the codes
    steps: [{estimator: multicond.baselines.mixed_tables.without_random_codes}]
    estimator: multicond.baselines.optional_boosting.FoldedLightGBMClassifier
metrics: [log_loss, importance_of_codes]
differences:
  - {method: ours, minus: ours_without}
  - {method: lightgbm, minus: lightgbm_without}
figures:
  - {id: differences, kind: differences, caption: The log-loss that the codes add. Zero is ideal.}
claims:
  - id: tables-ignore-codes
    kind: ours
    text: Two columns of random codes cost under 2% of log-loss, and get under 3% of the importance.
    metric: log_loss
    method: ours
    threshold_reason: Boosting loses about as much to such codes.
    each:
      - {divided_by: ours_without, at_most: 1.02}
      - {metric: importance_of_codes, at_most: 0.03}
