# Defaults. Change them with --configfile FILE or --config KEY=VALUE; see README.md in this folder.
experiments:
  - synthetic
  - synthetic_layouts
  - vowel
  - vowel_grid
  - vowel_oracle
  - newsgroups
  - newsgroups_progress
  - newsgroups_plain
  - newsgroups_tuned
  - bundled
  - tabular
  - tabular_weight
  - tabular_labels
  - tabular_views
  - news_binary
  - news_bydate
  - news_topics
  - news_embedding
  - movie_scale
  - ocr
  - ocr_size
  - noisy_chains
  - cora_refs
  - cora_ratio
  - conll2000
  - labelme8
  - wiki_crossmodal
  - wiki_units
  - mfeat
  - mfeat_units
  - isvm_mfeat
  - isvm_wiki
  - locally_linear
  - locally_linear_plane
  - hidden_quadrants
  - ilsvm_mfeat
  - ilsvm_wiki
  - faint_feature
  - cluster_growth
  - feature_growth
on_request: # these run only as a target, such as `tables`
  - table_classes
  - table_numbers
  - table_amounts
  - table_codes
  - table_gaps
  - table_large_classes
  - table_large_numbers
  - table_fills
  - table_pooling
  - table_pooling_real
  - table_wrong_cells
  - table_wrong_labels
  - table_samples
  - table_privacy
methods: null # by default, all of them
restarts: 30
block: 30 # seeds fitted by one job
parts: 1 # jobs over which a method's repeats and sweep are spread
seed: 0
results: results
data:
  mirror: null # a folder to look in first; by default $MULTICOND_DATA
  cache: downloads
  download: true
  on_unreachable: skip # or fail
overrides: {} # changes to experiments, by name
