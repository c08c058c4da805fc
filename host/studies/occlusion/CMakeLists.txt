ocelli_library()
