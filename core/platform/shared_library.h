#pragma once

#include <memory>

namespace limn {

/// A library loaded at run time, so that the program starts on machines that lack it.
class SharedLibrary {
public:
    explicit SharedLibrary(const char* fileName);

    /// Null if the library or the function is missing.
    template <typename Function>
    Function* find(const char* name) const {
        return reinterpret_cast<Function*>(address(name));
    }

private:
    void* address(const char* name) const;

    std::unique_ptr<void, int (*)(void*)> handle_;
};

}  // namespace limn
