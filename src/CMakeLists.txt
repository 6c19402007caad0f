function(plssvm_object_library name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${name} SYSTEM PRIVATE ${PLSSVM_CSV_INCLUDE})
  target_link_libraries(${name} PRIVATE OpenMP::OpenMP_C ZLIB::ZLIB)
  plssvm_compile_options(${name})
endfunction()

plssvm_object_library(plssvm_common
  backends/backends.c backends/device_matrix.c backends/hip/topology.c backends/openmp/backend.c
  backends/openmp/block.c backends/openmp/matrix_products.c backends/openmp/probes.c
  backends/openmp/product.c backends/openmp/queue.c backends/openmp/single_row.c
  backends/openmp/vector_products.c backends/tasks.c

  context/context.c context/device_choice.c context/gpu_start.c context/verifier.c

  core/blas.c core/box_tree.c core/cholesky.c core/columns.c core/csr.c core/memory.c
  core/memory_limits.c core/monitor.c core/names.c core/options.c core/parallel.c core/sampling.c
  core/sort.c core/symmetric.c core/team.c

  data/class_names.c data/classes.c data/dataset.c data/model.c data/ranges.c data/scaler.c
  data/schema.c

  io/byte_source.c io/data_file.c io/data_writer.c io/group_file.c io/line_writer.c
  io/model_appendix.c io/model_reader.c io/model_writer.c io/name_token.c io/number.c
  io/number_lines.c io/output.c io/output_guard.c io/preparation.c io/range_file.c io/row_parser.c
  io/row_reader.c io/row_table.c io/text_source.c io/title.c io/token_file.c io/tokens.c
  io/weight_file.c

  kernel/feature_space.c kernel/input_validation.c kernel/kernel.c kernel/kernel_matrix.c
  kernel/kernel_operator.c kernel/narrow.c kernel/packed_rows.c kernel/precomputed.c
  kernel/reference_kernel.c kernel/row_pairs.c kernel/stored_diagonal.c kernel/submatrix.c
  kernel/verify_kernel.c

  matrix/matrix.c

  measure/ceilings.c measure/matrix_work.c measure/measure.c measure/network_work.c
  measure/reference.c measure/repeats.c measure/svm_work.c measure/synthetic.c measure/tile_work.c

  metrics/metrics.c

  nn/batches.c nn/encoding.c nn/encoding_choice.c nn/engine.c nn/evaluate.c nn/examples.c
  nn/file_reader.c nn/file_writer.c nn/fit.c nn/initializer.c nn/kinds.c nn/layer_check.c
  nn/layer_text.c nn/layers/activations.c nn/layers/branches.c nn/layers/convolution.c
  nn/layers/delays.c nn/layers/dense.c nn/layers/directions.c nn/layers/dropout.c
  nn/layers/embedding.c nn/layers/gru.c nn/layers/last.c nn/layers/lstm.c nn/layers/norms.c
  nn/layers/pooling.c nn/layers/recurrent.c nn/layers/windows.c nn/network.c nn/optimizer.c
  nn/predict.c nn/refit.c nn/runner.c nn/shape.c nn/store.c nn/train.c nn/verify.c nn/word_vectors.c

  parallel/distributed_matrix.c parallel/distributed_product.c parallel/group.c
  parallel/plan_share.c parallel/probes.c parallel/replicated_rows.c parallel/rpc.c
  parallel/transport_threads.c

  precondition/common_factor.c precondition/partition.c precondition/pivoted_cholesky.c
  precondition/preconditioner.c precondition/rank_policy.c precondition/sampled_factor.c
  precondition/stacked_factors.c precondition/vecchia.c precondition/verify_factor.c
  precondition/woodbury.c

  selection/calibration.c selection/clumps.c selection/conformal.c selection/copies.c
  selection/curve_plan.c selection/error_curve.c selection/folds.c selection/gradients.c
  selection/grid.c selection/groups.c selection/held_out.c selection/huber_threshold.c
  selection/judge.c selection/leave_one_out.c selection/neighbours.c selection/residuals.c
  selection/sigmoid_fit.c selection/spectrum.c selection/thorough.c selection/train.c
  selection/trials.c selection/tune.c

  solve/batch.c solve/cg.c solve/decomposition.c solve/direct.c solve/factorization.c
  solve/indefinite.c solve/iterative.c solve/least_squares.c solve/loss.c solve/loss_schedule.c
  solve/newton.c solve/preconditioners.c solve/primal_cg.c solve/refinement.c solve/residual.c
  solve/ridge.c solve/right_side.c solve/schedule.c solve/solver.c solve/system.c
  solve/verify_moments.c solve/working_set.c

  svm/decision.c svm/diagnostics.c svm/error_bars.c svm/far_rows.c svm/fit.c svm/landmark_choice.c
  svm/landmarks.c svm/linear.c svm/linear_weights.c svm/multiclass.c svm/normal_equations.c
  svm/options.c svm/posterior.c svm/predict_batch.c svm/predictor.c svm/prepared_model.c
  svm/results.c svm/row_scorer.c svm/scaling.c svm/score_error.c svm/scorer.c svm/training_set.c
  svm/verify_scores.c

  table/arff.c table/cell_reader.c table/cells.c table/conform.c table/csv.c table/csv_head.c
  table/csv_sample.c table/encode.c table/inference.c table/labels.c table/layout.c table/matching.c
  table/spelling.c table/table_reader.c table/words.c)
set_source_files_properties(measure/synthetic.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set(host_objects $<TARGET_OBJECTS:plssvm_common>)

# One copy of the inner loops for each instruction set and type.
set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
endif()
set(avx2_flags -mavx2 -mfma)
set(avx512_flags -mavx512f -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512)
set(float_bits 32)
set(double_bits 64)
foreach(set IN LISTS instruction_sets)
  foreach(type float double)
    set(table kernels_${set}_${type})
    plssvm_object_library(plssvm_${table} backends/openmp/kernels.c)
    target_compile_definitions(plssvm_${table} PRIVATE KERNELS=${table} REAL_BITS=${${type}_bits})
    target_compile_options(plssvm_${table} PRIVATE -ffp-contract=fast ${${set}_flags})
    if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
      # In unrolled loops these checks take minutes to compile, and AddressSanitizer sees the same.
      target_compile_options(plssvm_${table} PRIVATE -fno-sanitize=null,object-size,pointer-overflow)
    endif()
    list(APPEND host_objects $<TARGET_OBJECTS:plssvm_${table}>)
  endforeach()
endforeach()

set(host_libraries ${PLSSVM_LAPACK} OpenMP::OpenMP_C Threads::Threads ZLIB::ZLIB ${PLSSVM_CSV} m)
if(PLSSVM_MPI)
  plssvm_object_library(plssvm_mpi context/mpi_context.c parallel/transport_mpi.c)
  target_link_libraries(plssvm_mpi PRIVATE MPI::MPI_C)
  list(APPEND host_objects $<TARGET_OBJECTS:plssvm_mpi>)
  list(APPEND host_libraries MPI::MPI_C)
endif()
set(gpu_tiles kernel_block.cu matrix_products.cu product.cu)
set(gpu_rest backend.cu buffers.cu factor_stack.cu fixed_sums.cu operation.cu probes.cu small_product.cu
  product_check.cu split_rows.cu staging.cu tile_check.cu vector_products.cu queue.cu) # the last defines macros
list(TRANSFORM gpu_tiles PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/backends/gpu/)
list(TRANSFORM gpu_rest PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/backends/gpu/)
if(PLSSVM_GPU)
  # A GPU compiler takes longer over the headers than over any of these files, so they are one unit.
  list(TRANSFORM gpu_rest REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
  string(CONCAT includes ${includes})
  file(CONFIGURE OUTPUT backends/gpu/rest.cu CONTENT "@includes@" @ONLY)
  plssvm_object_library(plssvm_gpu ${gpu_tiles} ${CMAKE_CURRENT_BINARY_DIR}/backends/gpu/rest.cu)
  plssvm_gpu_sources(plssvm_gpu)
else()
  plssvm_object_library(plssvm_gpu backends/no_gpu.c)
endif()
set(objects ${host_objects} $<TARGET_OBJECTS:plssvm_gpu>)

add_library(plssvm_shared SHARED ${objects})
target_link_libraries(plssvm_shared PRIVATE ${host_libraries} ${PLSSVM_GPU_RUNTIME})
target_link_options(plssvm_shared PRIVATE
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(plssvm_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# An archive has no hidden symbols, so internal names would collide with its user's. It therefore
# holds one object, linked from all the others, in which only the API is global.
set(merged ${CMAKE_CURRENT_BINARY_DIR}/plssvm_c.o)
set(partial_linker ${CMAKE_LINKER})
if(CMAKE_LINKER MATCHES "lld") # which CMake picks for Clang, and which cannot dissolve groups
  find_program(PLSSVM_GNU_LINKER NAMES ld.bfd ld REQUIRED)
  set(partial_linker ${PLSSVM_GNU_LINKER})
endif()
add_custom_command(OUTPUT ${merged}
  COMMAND ${partial_linker} -r --force-group-allocation -o ${merged} ${objects}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=plssvm_* ${merged}
  DEPENDS ${objects}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(plssvm_static STATIC ${merged})
add_dependencies(plssvm_static plssvm_shared) # which builds the objects
target_link_libraries(plssvm_static PRIVATE ${host_libraries} ${PLSSVM_GPU_RUNTIME})

foreach(kind shared static)
  add_library(plssvm_c::${kind} ALIAS plssvm_${kind})
  set_target_properties(plssvm_${kind} PROPERTIES
    OUTPUT_NAME plssvm_c EXPORT_NAME ${kind} LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(plssvm_${kind} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(plssvm_c::plssvm_c ALIAS plssvm_shared)

# For the tests and the benchmarks, which reach inside, and bring a GPU backend of their choice.
add_library(plssvm_internal STATIC EXCLUDE_FROM_ALL ${host_objects})
target_include_directories(plssvm_internal PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(plssvm_internal PUBLIC ${host_libraries})
target_link_libraries(plssvm_gpu PUBLIC ${PLSSVM_GPU_RUNTIME})
target_link_options(plssvm_gpu INTERFACE $<$<LINK_LANGUAGE:HIP>:-Wno-unused-command-line-argument>)
set(PLSSVM_GPU_SOURCES ${gpu_tiles} ${gpu_rest} PARENT_SCOPE)
