# Defaults. Change them with --configfile FILE or --config KEY=VALUE; see README.md in this folder.
experiments:
  - synthetic
  - synthetic_layouts
  - vowel
  - vowel_grid
  - newsgroups
  - newsgroups_plain
  - bundled
  - tabular
  - tabular_weight
  - tabular_labels
  - tabular_views
  - news_binary
  - news_bydate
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
  - ilsvm_mfeat
  - ilsvm_wiki
  - cluster_growth
  - feature_growth
on_request: # these run only as a target, such as `tables`
  - table_classes
  - table_numbers
  - table_amounts
  - table_fills
  - table_pooling
  - table_pooling_real
  - table_wrong_cells
  - table_wrong_labels
  - table_samples
restarts: 30
block: 30 # seeds fitted by one job
seed: 0
results: results
data:
  mirror: null # a folder to look in first; by default $MULTICOND_DATA
  cache: downloads
  download: true
  on_unreachable: skip # or fail
overrides: {} # changes to experiments, by name
