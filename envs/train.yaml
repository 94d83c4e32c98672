# Written by `make pins`.
channels:
  - conda-forge
dependencies:
  - cloudpickle==3.1.2
  - joblib==1.6.0
  - llvmlite==0.50.0
  - narwhals==2.27.1
  - numba==0.68.0
  - numpy==2.5.4
  - pandas==3.0.6
  - pip==26.2.1
  - python==3.13.16
  - python-crfsuite==0.9.12
  - python-dateutil==2.9.0.post0
  - scikit-learn==1.9.1
  - scipy==1.18.1
  - six==1.17.0
  - threadpoolctl==3.7.0
  - tqdm==4.70.1
