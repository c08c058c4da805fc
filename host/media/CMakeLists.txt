# Debian's CMake file for OpenCV comes only with all of OpenCV.
find_path(OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
foreach(part core imgproc imgcodecs videoio)
  find_library(OPENCV_${part} opencv_${part} REQUIRED)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "_(test|fuzz)\\.cc$")
add_library(ocelli_media STATIC ${sources})
target_include_directories(ocelli_media SYSTEM PUBLIC ${OPENCV_INCLUDE})
target_link_libraries(ocelli_media
  PUBLIC ocelli_model ${OPENCV_core} ${OPENCV_imgproc} PRIVATE turbojpeg)
ocelli_tests(media ${CMAKE_CURRENT_SOURCE_DIR} ocelli_media)

ocelli_module(image_codec ocelli_media codecs/image_codec.cc ${OPENCV_imgcodecs} ${OPENCV_core})
ocelli_module(video_codec ocelli_media codecs/video_codec.cc ${OPENCV_videoio} ${OPENCV_core})
target_include_directories(ocelli_image_codec SYSTEM PRIVATE ${OPENCV_INCLUDE})
target_include_directories(ocelli_video_codec SYSTEM PRIVATE ${OPENCV_INCLUDE})
