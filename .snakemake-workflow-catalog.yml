# How the Snakemake workflow catalogue tells people to run this workflow.
usage:
  mandatory-flags:
    desc: >-
      Install multicond beside Snakemake first, with `pip install ".[workflow]"` in a clone. No
      flag is needed.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
