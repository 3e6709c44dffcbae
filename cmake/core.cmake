# Narrows `sources` to the core build, and adds the target `amalgamation`, which joins them into one file.
list(FILTER sources INCLUDE REGEX
     "^proto/|^src/(base|simd|spec|engine|api)/|^src/formats/(arrays/|gguf/|(source|file/model|file/wrong_file)\\.c)")
list(FILTER sources EXCLUDE REGEX
     "/(base/(sort|transaction)|spec/(categories|character_set|hf_steps|pattern)|engine/hf/.*|normalize/unicode|family_steps|api/(arrow|convert|describe|rules|snapshot|train))\\.c")
file(GLOB stand_ins CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/core/*.c)
list(APPEND sources ${stand_ins})

if(TARGET spfast_protobuf_c)
  FetchContent_GetProperties(spfast_protobuf_c SOURCE_DIR protobuf_c_folder)
  add_custom_target(amalgamation
    COMMAND python3 tools/amalgamate.py build/amalgamation ${protobuf_c_folder} ${PROJECT_BINARY_DIR}/renames.h
            ${sources}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
endif()
