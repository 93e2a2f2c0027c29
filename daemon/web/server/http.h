#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/files/descriptor.h"

namespace facetrackd::web {

using Fields = std::map<std::string, std::string>;

struct Request {
  std::string
      client;  ///< its address; of IPv6 only the first 64 bits, since a host may have them all
  std::string method;
  std::string path;
  Fields headers;  ///< by their names in lower case
  Fields parameters;
  /// False once the client has left or the server stops. A handler that waits must ask often.
  std::function<bool()> is_connected;
  std::string body;  ///< only of a PUT

  /// Each is empty if there is none.
  std::string header(const std::string& name) const;
  std::string parameter(const std::string& name) const;
  /// Throws Refusal if the parameter is not within the limits.
  int whole(const std::string& name, int least, int most, int otherwise) const;
};

/// A pod of the cluster has routes and limits of its own.
enum class Asker { kUser, kPod };

/// Gives the next bytes of a long reply, or nothing at its end. It may wait a fraction of a second,
/// and may then give an empty string.
using Stream = std::function<std::optional<std::string>()>;

struct FilePart {
  std::shared_ptr<const Descriptor> descriptor;
  off_t offset = 0;
  off_t size = 0;
};

struct Reply {
  int status = 200;
  std::string type = "application/json";
  std::string body;
  Fields headers;
  Stream stream;  ///< in place of a body
  FilePart file;  ///< likewise
  // With either of these, a client notices if the stream breaks off:
  std::optional<std::uint64_t> stream_size;
  bool is_chunked = false;
};

/// The header that confines a reply to this server, and to frames in pages of these origins.
Fields::value_type content_security_policy(const std::vector<std::string>& frame_ancestors);

/// Thrown by a handler, it becomes a reply with the message as its `error`.
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, const std::string& message, int retry_seconds = 0)
      : std::runtime_error(message), status_(status), retry_seconds_(retry_seconds) {}
  Reply reply() const;

 private:
  int status_;
  int retry_seconds_;
};

/// A limit on how many of something run at once. Thread-safe.
class ConcurrencyLimit {
 public:
  ConcurrencyLimit(int count, std::string things) : free_(count), things_(std::move(things)) {}

  /// Counts as one until all copies of the result are gone. Throws Refusal at the limit.
  std::shared_ptr<void> take();

 private:
  std::atomic<int> free_;
  const std::string things_;
};

}  // namespace facetrackd::web
