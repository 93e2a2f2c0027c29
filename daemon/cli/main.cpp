#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <cstdio>

#include "config/load.h"
#include "daemon/cli/commands.h"
#include "daemon/cli/standard_output.h"
#include "daemon/video/source.h"

namespace {

int report(const std::exception& error, int status) {
  std::fprintf(stderr, "facetrackd: %s\n", error.what());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace facetrackd;
  try {
    // A reader or a camera that hangs up must fail one write, not end the process.
    std::signal(SIGPIPE, SIG_IGN);
    spdlog::set_default_logger(spdlog::stderr_color_mt("facetrackd"));
    spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$: %v");
    route_video_library_logs();
    const int status = run_command_line(argc, argv);
    flush_results();
    return status;
  } catch (const ReaderGone&) {
    return kExitFailure;
  } catch (const UsageError& error) {
    return report(error, kExitUsage);
  } catch (const ConfigError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return kExitConfig;
  } catch (const std::exception& error) {
    return report(error, kExitFailure);
  }
}
