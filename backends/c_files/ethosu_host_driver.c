/* Stands in for the Ethos-U core driver on a PC, with POSIX or Windows. Build it as C99 or as C++.

   The first job starts `npu-run --serve` as a child process, which simulates every job. To name that program's
   file, set NPU_RUN in the environment. The two talk over pipes, in 64-bit words of the PC's byte order. */
#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

#include "ethosu_driver.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Starts each message. Its low byte is the protocol's version. */
#define PROTOCOL UINT64_C(0x4E50554A4F420001)
#define MAX_REGIONS 8

/* The payload follows it. */
struct job {
    uint64_t protocol;
    uint64_t payload_address;
    uint64_t payload_size;
    uint64_t is_initialised;
    uint64_t fast_memory;
    uint64_t fast_memory_size;
    uint64_t region_count;
    uint64_t region_addresses[MAX_REGIONS];
    uint64_t region_sizes[MAX_REGIONS];
};

/* Like the NPU, the simulator reads and writes the program's memory until the job ends. */
enum action { READ_MEMORY, WRITE_MEMORY, JOB_DONE, JOB_FAILED, SERVER_LOST };

struct request {
    uint64_t protocol;
    uint64_t action;
    uint64_t address;
    uint64_t size;
};

static struct ethosu_driver default_driver;
static struct ethosu_driver *current_driver = &default_driver;

static const char *server_program(void)
{
    const char *program = getenv("NPU_RUN");
    return program && *program ? program : "npu-run";
}

/* Each system supplies `server`, which is 0 while there is none; a lock; and the functions from start_server() to
   receive_bytes(). */
#ifdef _WIN32

#include <windows.h>

#define LOCK_DRIVER() AcquireSRWLockExclusive(&reservation)
#define UNLOCK_DRIVER() ReleaseSRWLockExclusive(&reservation)
#define MAX_COMMAND 4096
#define MAX_CHUNK 0x100000u

static SRWLOCK reservation = SRWLOCK_INIT;
static HANDLE server;
static HANDLE to_server;
static HANDLE from_server;

static bool spawn_server(HANDLE input, HANDLE output)
{
    char command[MAX_COMMAND];
    STARTUPINFOA start;
    PROCESS_INFORMATION child;
    snprintf(command, sizeof command, "\"%s\" --serve", server_program());
    memset(&start, 0, sizeof start);
    start.cb = sizeof start;
    start.dwFlags = STARTF_USESTDHANDLES;
    start.hStdInput = input;
    start.hStdOutput = output;
    start.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    /* The child inherits its own ends alone, so that each side sees the other go. */
    SetHandleInformation(input, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    if (!CreateProcessA(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) return false;
    CloseHandle(child.hThread);
    server = child.hProcess;
    return true;
}

static bool start_server(void)
{
    HANDLE input = NULL;
    HANDLE output = NULL;
    bool has_pipes = CreatePipe(&input, &to_server, NULL, 0) && CreatePipe(&from_server, &output, NULL, 0);
    DWORD error = has_pipes && spawn_server(input, output) ? 0 : GetLastError();
    CloseHandle(input);
    CloseHandle(output);
    if (server) return true;
    CloseHandle(to_server);
    CloseHandle(from_server);
    fprintf(stderr,
            "ethosu_host_driver: cannot start '%s --serve': error %lu. Put npu-run on the PATH, or set NPU_RUN.\n",
            server_program(), error);
    return false;
}

static DWORD stop_server(void)
{
    DWORD status = 0;
    CloseHandle(to_server);
    CloseHandle(from_server);
    WaitForSingleObject(server, INFINITE);
    GetExitCodeProcess(server, &status);
    CloseHandle(server);
    server = NULL;
    return status;
}

static void report_lost_server(void)
{
    fprintf(stderr, "ethosu_host_driver: '%s --serve' did not finish the job, and ended with status %lu.\n",
            server_program(), stop_server());
}

static DWORD chunk_of(size_t size)
{
    return size < MAX_CHUNK ? (DWORD)size : MAX_CHUNK;
}

static bool send_bytes(const void *data, size_t size)
{
    DWORD count;
    for (size_t sent = 0; sent < size; sent += count)
        if (!WriteFile(to_server, (const char *)data + sent, chunk_of(size - sent), &count, NULL)) return false;
    return true;
}

static bool receive_bytes(void *data, size_t size)
{
    DWORD count;
    for (size_t received = 0; received < size; received += count)
        if (!ReadFile(from_server, (char *)data + received, chunk_of(size - received), &count, NULL)) return false;
    return true;
}

#else

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" char **environ;
#else
extern char **environ;
#endif

#define LOCK_DRIVER() pthread_mutex_lock(&reservation)
#define UNLOCK_DRIVER() pthread_mutex_unlock(&reservation)

static pthread_mutex_t reservation = PTHREAD_MUTEX_INITIALIZER;
static pid_t server;
static int to_server;
static int from_server;

/* Its ends are clear of the standard streams, and no other child inherits them. */
static bool open_pipe(int ends[2])
{
    int opened[2];
    if (pipe(opened) != 0) return false;
    for (int i = 0; i < 2; i++) {
        ends[i] = fcntl(opened[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(opened[i]);
    }
    return ends[0] >= 0 && ends[1] >= 0;
}

/* Returns 0, or an error number. */
static int spawn_server(int input, int output)
{
    char name[] = "npu-run";
    char flag[] = "--serve";
    char *arguments[] = {name, flag, NULL};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error) error = posix_spawnp(&server, server_program(), &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool start_server(void)
{
    int jobs[2] = {-1, -1};
    int requests[2] = {-1, -1};
    int error = open_pipe(jobs) && open_pipe(requests) ? spawn_server(jobs[0], requests[1]) : errno;
    close(jobs[0]);
    close(requests[1]);
    to_server = jobs[1];
    from_server = requests[0];
    if (!error) return true;
    close(to_server);
    close(from_server);
    server = 0;
    fprintf(stderr, "ethosu_host_driver: cannot start '%s --serve': %s. Put npu-run on the PATH, or set NPU_RUN.\n",
            server_program(), strerror(error));
    return false;
}

/* Returns its status, as waitpid() gives it. */
static int stop_server(void)
{
    int status = 0;
    close(to_server);
    close(from_server);
    while (waitpid(server, &status, 0) < 0 && errno == EINTR) continue;
    server = 0;
    return status;
}

static void report_lost_server(void)
{
    int status = stop_server();
    fprintf(stderr, "ethosu_host_driver: '%s --serve' did not finish the job, and ended with %s %d.\n",
            server_program(), WIFSIGNALED(status) ? "signal" : "status",
            WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
}

static bool send_bytes(const void *data, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        ssize_t count = write(to_server, (const char *)data + sent, size - sent);
        if (count > 0) sent += (size_t)count;
        else if (errno != EINTR) return false;
    }
    return true;
}

static bool receive_bytes(void *data, size_t size)
{
    for (size_t received = 0; received < size;) {
        ssize_t count = read(from_server, (char *)data + received, size - received);
        if (count > 0) received += (size_t)count;
        else if (count == 0 || errno != EINTR) return false;
    }
    return true;
}

#endif

static enum action run_job(const struct job *job, const void *payload)
{
    struct request request;
    bool is_connected = send_bytes(job, sizeof *job) && send_bytes(payload, (size_t)job->payload_size);
    while (is_connected && receive_bytes(&request, sizeof request) && request.protocol == PROTOCOL) {
        void *memory = (void *)(uintptr_t)request.address;
        if (request.action == READ_MEMORY) is_connected = send_bytes(memory, (size_t)request.size);
        else if (request.action == WRITE_MEMORY) is_connected = receive_bytes(memory, (size_t)request.size);
        else return request.action == JOB_DONE ? JOB_DONE : JOB_FAILED;
    }
    return SERVER_LOST;
}

/* A write to a server that has died must fail, and not end the program. */
static enum action run_job_without_sigpipe(const struct job *job, const void *payload)
{
#ifdef _WIN32
    return run_job(job, payload);
#else
    struct sigaction ignore;
    struct sigaction previous;
    enum action outcome;
    memset(&ignore, 0, sizeof ignore);
    ignore.sa_handler = SIG_IGN;
    sigaction(SIGPIPE, &ignore, &previous);
    outcome = run_job(job, payload);
    sigaction(SIGPIPE, &previous, NULL);
    return outcome;
#endif
}

int ethosu_init(struct ethosu_driver *driver, void *registers, const void *fast_memory, size_t fast_memory_size,
                uint32_t secure_enable, uint32_t privilege_enable)
{
    (void)registers;
    (void)secure_enable;
    (void)privilege_enable;
    driver->fast_memory = (uintptr_t)fast_memory;
    driver->fast_memory_size = fast_memory_size;
    current_driver = driver;
    return 0;
}

void ethosu_deinit(struct ethosu_driver *driver)
{
    (void)driver;
    current_driver = &default_driver;
    if (server) stop_server();
}

struct ethosu_driver *ethosu_reserve_driver(void)
{
    LOCK_DRIVER();
    return current_driver;
}

void ethosu_release_driver(struct ethosu_driver *driver)
{
    (void)driver;
    UNLOCK_DRIVER();
}

int ethosu_invoke_v3(struct ethosu_driver *driver, const void *payload, int payload_size, uint64_t *region_addresses,
                     const size_t *region_sizes, int region_count, void *user_argument)
{
    struct job job;
    enum action outcome;
    (void)user_argument;
    if (!driver || !payload || payload_size < 0 || region_count < 0 || region_count > MAX_REGIONS) {
        fprintf(stderr, "ethosu_host_driver: a job needs a driver, a payload and at most %d regions.\n", MAX_REGIONS);
        return -1;
    }
    memset(&job, 0, sizeof job);
    job.protocol = PROTOCOL;
    job.payload_address = (uintptr_t)payload;
    job.payload_size = (uint64_t)payload_size;
    job.is_initialised = driver != &default_driver;
    job.fast_memory = driver->fast_memory;
    job.fast_memory_size = driver->fast_memory_size;
    job.region_count = (uint64_t)region_count;
    for (int i = 0; i < region_count; i++) {
        job.region_addresses[i] = region_addresses[i];
        job.region_sizes[i] = region_sizes[i];
    }
    if (!server && !start_server()) return -1;
    outcome = run_job_without_sigpipe(&job, payload);
    if (outcome == SERVER_LOST) report_lost_server();
    return outcome == JOB_DONE ? 0 : -1;
}
