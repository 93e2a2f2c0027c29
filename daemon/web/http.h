// HTTP over a Connection, without cpp-httplib's header.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "daemon/web/connection.h"

namespace facetrackd::web {

using Fields = std::map<std::string, std::string>;

struct Request {
  std::string method;
  std::string path;
  Fields headers;  ///< by their names in lower case
  Fields parameters;

  /// Empty if there is none.
  std::string header(const std::string& name) const;
  std::string parameter(const std::string& name) const;
  /// Throws Refusal if the parameter is not within the limits.
  int whole(const std::string& name, int least, int most, int otherwise) const;
};

struct Reply {
  int status = 200;
  std::string type = "application/json";
  std::string body;
  Fields headers;
  /// In place of a body, it writes until it or the client has had enough.
  std::function<void(Connection&)> stream;
};

/// Thrown by a handler, it becomes a reply with the message as its `error`.
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Reply reply() const;

 private:
  int status_;
};

/// A limit on how many of something run at once. Thread-safe.
class Seats {
 public:
  Seats(int count, std::string things) : free_(count), things_(std::move(things)) {}

  /// Free again once all copies are gone. Throws Refusal if there is none.
  std::shared_ptr<void> take();

 private:
  std::atomic<int> free_;
  const std::string things_;
};

/// Answers requests, none of which may have a body, until the client leaves.
void converse(Connection& connection, const std::function<Reply(const Request&)>& handler);

}  // namespace facetrackd::web
