#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/engine/memory_hold.h"

// Requests and their answers, as the protocols see them.

namespace limn::serve {

enum class Status : std::uint16_t {
    Ok = 200,
    BadRequest = 400,
    WrongKey = 401,
    Forbidden = 403,
    NotFound = 404,
    WrongMethod = 405,
    TooSlow = 408,
    NoImage = 409,
    Gone = 410,
    TooLarge = 413,
    TooHard = 422,
    Failed = 500,
    Full = 503,
};

/// A request that is turned down. An InputError counts as one with Status::BadRequest.
class Refusal : public Error {
public:
    Refusal(Status status, const std::string& cause, const std::string& remedy)
        : Error(cause, remedy), status_(status) {}

    Status status() const { return status_; }

private:
    Status status_;
};

/// A request's body, which lies in the RAM budget.
struct Upload {
    MemoryHold hold;
    /// By their names in a form. A plain body has the empty name.
    std::map<std::string, std::string> parts;
};

/// Takes a sentence for whoever runs the server. None holds a voxel, a key or a token.
using Log = std::function<void(const std::string&)>;

class Request {
public:
    virtual ~Request() = default;

    /// Empty if there is none.
    virtual std::string header(const std::string& name) const = 0;
    /// Each value that the query gives for a name.
    virtual std::vector<std::string> values(const std::string& name) const = 0;
    /// What stands in the path in the place of its route's ":id".
    virtual std::string id() const = 0;
    /// Waits for the body. Call it once. Throws Refusal and NoRoomError, before reading if it declares too
    /// much.
    virtual Upload upload(std::int64_t mostBytes = INT64_MAX) = 0;
    /// Whether the client has hung up.
    virtual bool isAbandoned() const = 0;

    /// Once it is known whose request this is: that client's log.
    Log log;
};

struct Response {
    std::string body = "{}";
    std::string type = "application/json";
    std::map<std::string, std::string> headers = {};
};

enum class Method : bool { Get, Post };

struct Route {
    Method method;
    /// It may end in "/:id".
    std::string path;
    std::function<Response(Request&)> answer;
};

}  // namespace limn::serve
