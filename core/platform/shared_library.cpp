#include "core/platform/shared_library.h"

#include <dlfcn.h>

namespace limn {

SharedLibrary::SharedLibrary(const char* fileName)
    : handle_(dlopen(fileName, RTLD_NOW | RTLD_NODELETE), dlclose) {}

void* SharedLibrary::address(const char* name) const {
    return handle_ ? dlsym(handle_.get(), name) : nullptr;
}

}  // namespace limn
