channels:
  - conda-forge
dependencies:
  - pmd=7.19.0=hc364b38_0
  # PMD resolves types against the JDK's classes, so its version is pinned too.
  # Its build string is not, since every platform has another.
  - openjdk=25.0.2
