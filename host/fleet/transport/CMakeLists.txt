ocelli_library()

find_package(PkgConfig REQUIRED)
pkg_check_modules(http REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(mqtt REQUIRED IMPORTED_TARGET libmosquitto)
ocelli_module(http PkgConfig::http)
ocelli_module(mqtt PkgConfig::mqtt)
