# Tests of the built library, as its clients see it. Each *.c and *.cpp here is one program and one test;
# each modules/NAME.* is libNAME.so, for vxLoadKernels. `make ctest` drives this file.
cmake_minimum_required(VERSION 3.16)
project(ferrovx_tests C CXX)
enable_testing()

get_filename_component(ROOT .. ABSOLUTE)
set(OPENVX_LIB_DIR ${ROOT}/build/lib CACHE PATH "The folder of libopenvx.so and libvxu.so")
set(OPENVX_INCLUDE_DIR ${ROOT}/include CACHE PATH "The folder that holds VX/")

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-O1 -g -Wall -Wextra -Werror)
include_directories(${OPENVX_INCLUDE_DIR} ${ROOT}/include/mivisionx .)
find_package(Threads REQUIRED)
link_libraries(${OPENVX_LIB_DIR}/libopenvx.so Threads::Threads m ${CMAKE_DL_LIBS})

function(add_library_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES
        TIMEOUT 120
        SKIP_RETURN_CODE 77
        ENVIRONMENT "LD_LIBRARY_PATH=${OPENVX_LIB_DIR}:${PROJECT_BINARY_DIR}")
endfunction()

add_custom_target(modules)
file(GLOB module_sources CONFIGURE_DEPENDS modules/*.c modules/*.cpp)
foreach(source IN LISTS module_sources)
    get_filename_component(name ${source} NAME_WE)
    add_library(module_${name} MODULE ${source})
    set_target_properties(module_${name} PROPERTIES OUTPUT_NAME ${name})
    add_dependencies(modules module_${name})
endforeach()

file(GLOB test_sources CONFIGURE_DEPENDS *.c *.cpp)
foreach(source IN LISTS test_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    add_dependencies(${name} modules)
    add_library_test(${name} ${name})
endforeach()

target_link_libraries(opencl_interop OpenCL)

# These also run with their built-in nodes on the device that the environment names, or else on PoCL.
foreach(name amd_extension data_in_graphs export graph_edits in_place pipelining scheduling streaming user_kernels)
    add_library_test(${name}_on_gpu sh -c "FERROVX_TARGET=gpu FERROVX_DEVICE=\${FERROVX_DEVICE:-Portable} ./${name}")
endforeach()

# What only a compiler, a linker or a shell can test. Each script gets the two folders.
file(GLOB scripts CONFIGURE_DEPENDS *.sh)
foreach(script IN LISTS scripts)
    get_filename_component(name ${script} NAME_WE)
    add_custom_target(${name})
    add_library_test(${name} ${script} ${OPENVX_INCLUDE_DIR} ${OPENVX_LIB_DIR})
endforeach()
