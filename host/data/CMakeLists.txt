find_package(pugixml REQUIRED GLOBAL)
find_package(yaml-cpp REQUIRED GLOBAL)
ocelli_library(PRIVATE pugixml::pugixml yaml-cpp)
