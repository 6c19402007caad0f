/* HIP's runtime on NVIDIA's cards, where its headers wrap CUDA's.
 *
 * The headers of HIP 5, which Debian has, also wrap what CUDA 12 and 13 have dropped or changed. We
 * use none of that, and only have to let it compile. */
#ifndef PLSSVM_BACKENDS_HIP_ON_NVIDIA_H
#define PLSSVM_BACKENDS_HIP_ON_NVIDIA_H

#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR < 6 && CUDART_VERSION >= 12000
#define DROPPED(...) cudaErrorNotSupported

template <class Type, int DIMENSIONS, cudaTextureReadMode MODE>
struct texture;
#define cudaBindTexture DROPPED
#define cudaBindTexture2D DROPPED
#define cudaBindTextureToArray DROPPED
#define cudaGetTextureAlignmentOffset DROPPED
#define cudaUnbindTexture DROPPED
#endif

#if HIP_VERSION_MAJOR < 6 && CUDART_VERSION >= 13000
struct properties_before_cuda_13 : cudaDeviceProp {
    int clockRate{};
    int computeMode{};
    int cooperativeMultiDeviceLaunch{};
    int kernelExecTimeoutEnabled{};
    int memoryClockRate{};
};
#define cudaDeviceProp properties_before_cuda_13
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrMax
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaGraphAddDependencies DROPPED
#define cudaGraphGetEdges DROPPED
#define cudaGraphNodeGetDependencies DROPPED
#define cudaGraphNodeGetDependentNodes DROPPED
#define cudaGraphRemoveDependencies DROPPED
#define cudaLaunchCooperativeKernelMultiDevice DROPPED
#define cudaMemAdvise DROPPED
#define cudaMemPrefetchAsync DROPPED
#define cudaStreamGetCaptureInfo_v2 DROPPED
#define cudaStreamUpdateCaptureDependencies DROPPED
#endif

#include <hip/hip_runtime.h>

#endif
