# Keeps dependencies pointing one way. limn_check_layers() checks the links when the project is configured, and
# declares the target `layers`, which checks every #include in each build.

# What each top-level folder may not link, as patterns over "<folder>/" for our targets and the name of others.
set(LIMN_BANNED_LINKS_core "^(gpu|widgets|app|tests)/|^(Qt6|CUDA)::|^VTK::(Rendering|GUISupport|Interaction)")
set(LIMN_BANNED_LINKS_gpu "^(widgets|app|tests)/|^(Qt6|VTK)::")
set(LIMN_BANNED_LINKS_widgets "^(gpu|app|tests)/|^CUDA::")
set(LIMN_BANNED_LINKS_app "^tests/|^CUDA::")

# The libraries and programs that are declared in a folder and below it.
function(limn_targets_under folder result)
    get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
    get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
    foreach(child IN LISTS children)
        limn_targets_under("${child}" below)
        list(APPEND targets ${below})
    endforeach()
    set(${result} ${targets} PARENT_SCOPE)
endfunction()

# The folder of one of our targets, such as "core/io/"; for anything else, its own name.
function(limn_origin_of name result)
    set(${result} "${name}" PARENT_SCOPE)
    if(TARGET "${name}")
        get_target_property(imported "${name}" IMPORTED)
        if(NOT imported)
            get_target_property(folder "${name}" SOURCE_DIR)
            file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${folder}")
            set(${result} "${folder}/" PARENT_SCOPE)
        endif()
    endif()
endfunction()

# All that our targets `roots` link. REACH PUBLIC leaves out the private links of their dependencies.
function(limn_links_of result)
    cmake_parse_arguments(ARG "" "REACH" "ROOTS" ${ARGN})
    set(found "")
    set(waiting ${ARG_ROOTS})
    while(waiting)
        list(POP_FRONT waiting target)
        get_property(links TARGET "${target}" PROPERTY INTERFACE_LINK_LIBRARIES)
        if(target IN_LIST ARG_ROOTS OR NOT ARG_REACH STREQUAL "PUBLIC")
            get_property(private TARGET "${target}" PROPERTY LINK_LIBRARIES)
            list(APPEND links ${private})
        endif()
        list(FILTER links EXCLUDE REGEX "^\\$<")
        foreach(link IN LISTS links)
            if(NOT link IN_LIST found)
                list(APPEND found "${link}")
                limn_origin_of("${link}" origin)
                if(origin MATCHES "^[a-z][^:]*/$")
                    list(APPEND waiting "${link}")
                endif()
            endif()
        endforeach()
    endwhile()
    set(${result} ${found} PARENT_SCOPE)
endfunction()

function(limn_check_layers)
    limn_targets_under("${PROJECT_SOURCE_DIR}" targets)
    set(table "")
    foreach(target IN LISTS targets)
        limn_origin_of(${target} folder)
        if(NOT folder MATCHES "^(app|core|gpu|widgets)/")
            continue()
        endif()
        set(layer ${CMAKE_MATCH_1})

        limn_links_of(links ROOTS ${target} REACH ALL)
        if(target IN_LIST links)
            message(SEND_ERROR "${target} depends on itself through its links")
        endif()

        get_property(sources TARGET ${target} PROPERTY SOURCES)
        list(FILTER sources INCLUDE REGEX "^[^/$].*\\.(h|cpp|cu)$")
        list(TRANSFORM sources PREPEND "${folder}")
        string(APPEND table "list(APPEND sources ${sources})\n")

        limn_links_of(visible ROOTS ${target} REACH PUBLIC)
        foreach(link IN LISTS target visible)
            limn_origin_of("${link}" origin)
            if(origin MATCHES "${LIMN_BANNED_LINKS_${layer}}")
                message(SEND_ERROR "${target} links ${link}, which ${layer}/ may not depend on")
            elseif(origin MATCHES "/$")
                string(APPEND table "list(APPEND sees_${folder} ${origin})\n")
            endif()
        endforeach()
    endforeach()

    file(WRITE "${PROJECT_BINARY_DIR}/layers.cmake" "${table}")
    add_custom_target(layers ALL
        COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DTABLE=${PROJECT_BINARY_DIR}/layers.cmake"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake"
        COMMENT "Checking that includes follow the links"
        VERBATIM)
endfunction()
