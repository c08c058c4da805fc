name: ocelli
build:
  cmake: .
  kconfig: zephyr/Kconfig
