/* HIP's names for what the GPU backend uses: on AMD's cards, or through HIP's headers on NVIDIA's.
 */
#ifndef PLSSVM_BACKENDS_HIP_VENDOR_H
#define PLSSVM_BACKENDS_HIP_VENDOR_H

#define GPU_BACKEND_ID PLSSVM_BACKEND_HIP
#define ON_DEVICE __device__ __forceinline__

#ifdef __HIP_PLATFORM_NVIDIA__
#include "backends/cuda/driver.h"
#include "backends/hip/on_nvidia.h"
#else
#include "backends/hip/driver.h"
#endif

// Of the portable tile. With more, Clang reads so far ahead that gfx90a runs out of registers.
constexpr int UNROLLED_STEPS = 4;

using gpuError_t = hipError_t;
using gpuStream_t = hipStream_t;
using gpuDeviceProp = hipDeviceProp_t;

#define gpuSuccess hipSuccess
#define gpuErrorMemoryAllocation hipErrorOutOfMemory
#define gpuErrorInsufficientDriver hipErrorInsufficientDriver
#define gpuErrorNoDevice hipErrorNoDevice
#define gpuMemcpyHostToDevice hipMemcpyHostToDevice
#define gpuMemcpyDeviceToHost hipMemcpyDeviceToHost
#define gpuMemcpyDeviceToDevice hipMemcpyDeviceToDevice
#define gpuStreamNonBlocking hipStreamNonBlocking

#define gpuDriverGetVersion hipDriverGetVersion
#define gpuRuntimeGetVersion hipRuntimeGetVersion
#define gpuGetDeviceCount hipGetDeviceCount
#define gpuGetDeviceProperties hipGetDeviceProperties
#define gpuDeviceGetPCIBusId hipDeviceGetPCIBusId
#define gpuGetDevice hipGetDevice
#define gpuSetDevice hipSetDevice
#define gpuGetLastError hipGetLastError
#define gpuGetErrorString hipGetErrorString
#define gpuMemGetInfo hipMemGetInfo
#define gpuMalloc hipMalloc
#define gpuFree hipFree
#define gpuMallocHost(block, bytes) hipHostMalloc(block, bytes, hipHostMallocDefault)
#define gpuFreeHost hipHostFree
#define gpuMemcpyAsync hipMemcpyAsync
#define gpuMemsetAsync hipMemsetAsync
#define gpuStreamCreateWithFlags hipStreamCreateWithFlags
#define gpuStreamDestroy hipStreamDestroy
#define gpuStreamSynchronize hipStreamSynchronize

#define GPU_LAUNCH(kernel, blocks, threads, stream, ...)                                           \
    hipLaunchKernelGGL(kernel, dim3(blocks), dim3(threads), 0, stream, __VA_ARGS__)

#endif
