# Written by `make pins`.
channels:
  - conda-forge
dependencies:
  - annotated-types==0.8.0
  - cloudpickle==3.1.2
  - joblib==1.6.0
  - lightgbm==4.7.0
  - llvmlite==0.50.0
  - narwhals==2.27.1
  - numba==0.68.0
  - numpy==2.5.4
  - pandas==3.0.6
  - pip==26.2.1
  - pydantic==2.13.4
  - pydantic-core==2.46.4
  - python==3.13.16
  - python-crfsuite==0.9.12
  - python-dateutil==2.9.0.post0
  - pyyaml==6.0.3
  - regex==2026.5.9
  - scikit-learn==1.9.1
  - scipy==1.18.1
  - six==1.17.0
  - threadpoolctl==3.7.0
  - tqdm==4.70.1
  - typing-inspection==0.4.4
  - typing_extensions==4.16.0
