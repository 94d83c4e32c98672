# Defaults. Change them with --configfile FILE or --config KEY=VALUE; see README.md in this folder.
experiments:
  - synthetic
  - synthetic_layouts
  - vowel
  - newsgroups
  - bundled
  - tabular
  - tabular_weight
  - tabular_labels
  - tabular_views
  - news_binary
  - news_bydate
  - movie_scale
  - ocr
  - ocr_size
  - noisy_chains
  - cora_refs
  - conll2000
  - wiki_crossmodal
  - mfeat
  - locally_linear
  - locally_linear_plane
  - labelme8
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
