# Every stage, in about a minute and with no download: snakemake --cores 2 --configfile config/quick.yaml
experiments: [synthetic, bundled]
restarts: 3
data:
  download: false
