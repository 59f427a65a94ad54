# binder/environment.yml is a copy of this file. A test keeps both in step with pyproject.toml.
name: curvelab
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pip
  - anywidget>=0.9.18
  - chardet>=7.4.3
  - ipywidgets>=8.1
  - jupyterlab>=4.4
  - lazy-loader>=0.4
  - matplotlib-base>=3.10
  - nbclient>=0.10
  - numpy>=2.0
  - pandas>=2.2
  - pooch>=1.8
  - scikit-learn>=1.6
  - scipy>=1.15
  - sympy>=1.14
  - tqdm>=4.66
  - uncertainties>=3.2
  - voila>=0.5.10
  - pip:
      - python-calamine>=0.12
