# Uses an installed Thimble, or with -DTHIMBLE_GIT_URL=<url> fetches and builds one.
cmake_minimum_required(VERSION 3.20)
project(Example C)

if(THIMBLE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Thimble GIT_REPOSITORY ${THIMBLE_GIT_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(Thimble)
else()
  find_package(Thimble REQUIRED)
endif()

add_executable(example main.c)
target_link_libraries(example Thimble::library)
