#pragma once

#include <exception>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace limn {

/// A failure whose what() is written for the user: the file (if any), the cause and the remedy.
class Error : public std::runtime_error {
public:
    Error(const std::string& cause, const std::string& remedy)
        : std::runtime_error(cause + ". " + remedy + ".") {}
    Error(const std::filesystem::path& file, const std::string& cause, const std::string& remedy)
        : Error(file.string() + ": " + cause, remedy) {}
};

/// A file or an argument that Limn cannot use. Exit status 2.
class InputError : public Error {
public:
    using Error::Error;
};

/// A file that could not be written. An older file of that name is whole.
class OutputError : public Error {
public:
    using Error::Error;
};

/// The work was asked to stop. This is no failure, and nothing was changed.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

/// Sentences for the user about work that succeeded.
using Warnings = std::vector<std::string>;

}  // namespace limn
