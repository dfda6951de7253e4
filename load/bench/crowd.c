// The load generator. It sends prepared requests to a loopback port and judges every reply. crowd.ts drives it.
//
// It reads its records from stdin, each a part of a request and a mark, with a NUL after either. Then it connects, prints
// a line, and starts when stdin closes. A good reply has the wanted status, and the wanted text and the mark in its body.
// Like a browser or a proxy, it sends on a connection only once that has its last reply.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define EVENTS_AT_ONCE 512
#define READ_BYTES 4096

typedef struct Connection {
  int socket;
  char *unread;
  size_t length, capacity;
  // Of the request that it waits for. The mark is NULL while it is idle.
  const char *mark;
  double due_at;
  struct Connection *next_idle;
} Connection;

static const char GREETING[] = "GET /v1/time HTTP/1.1\r\nHost: bench\r\n\r\n";

static int port, is_storm, wanted_status, poller;
static long count, sent, waiting, good, shed, bare_503s, wrong, dropped;
static double seconds, rate, started_at, last_reply_at, slowest, *latencies;
static char *wanted_text, *records, *records_end, *record;
static struct iovec parts[3];
static Connection *idle;

static double time_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static double now(void) { return time_on(CLOCK_MONOTONIC); }

static void require(int holds, const char *what) {
  if (holds) return;
  perror(what);
  exit(1);
}

static void dial(Connection *connection) {
  struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
  connection->socket = socket(AF_INET, SOCK_STREAM, 0);
  require(connection->socket >= 0, "socket (see ulimit -n)");
  require(connect(connection->socket, (struct sockaddr *)&address, sizeof address) == 0, "connect");
  setsockopt(connection->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  epoll_ctl(poller, EPOLL_CTL_ADD, connection->socket, &(struct epoll_event){EPOLLIN, {.ptr = connection}});
}

// False once the server has closed the connection.
static int receive(Connection *connection) {
  if (connection->capacity - connection->length < READ_BYTES) {
    connection->capacity = 2 * connection->capacity + READ_BYTES;
    connection->unread = realloc(connection->unread, connection->capacity + 1);
  }
  ssize_t got = read(connection->socket, connection->unread + connection->length, connection->capacity - connection->length);
  if (got <= 0) return 0;
  connection->unread[connection->length += got] = 0;
  return 1;
}

// The end of the reply that starts here, or NULL if it has not all come. Its headers become a string of their own.
static char *split_reply(char *reply, char *limit, char **body) {
  char *gap = memmem(reply, limit - reply, "\r\n\r\n", 4);
  if (!gap) return NULL;
  *gap = 0;
  char *size = strcasestr(reply, "\ncontent-length:");
  *body = gap + 4;
  char *end = *body + (size ? atol(size + strlen("\ncontent-length:")) : 0);
  if (end <= limit) return end;
  *gap = '\r';
  return NULL;
}

// A reply proves that the server, and not just the kernel, has taken the connection.
static void await_greeting(Connection *connection) {
  char *body;
  do require(receive(connection), "greeting");
  while (!split_reply(connection->unread, connection->unread + connection->length, &body));
  connection->length = 0;
}

static int may_send(double at) { return sent < count && at - started_at < seconds; }

static void send_next(Connection *connection, double due_at) {
  if (record == records_end) record = records;
  parts[1] = (struct iovec){record, strlen(record)};
  connection->due_at = due_at;
  connection->mark = record + parts[1].iov_len + 1;
  record = strchr(connection->mark, 0) + 1;
  sent++;
  waiting++;
  // A failure shows when the connection is next read.
  (void)!writev(connection->socket, parts, 3);
}

static void judge(Connection *connection, char *headers, char *body, size_t size) {
  int status = atoi(headers + strlen("HTTP/1.1 "));
  double latency = (last_reply_at = now()) - connection->due_at;
  if (latency > slowest) slowest = latency;
  if (status == wanted_status && memmem(body, size, wanted_text, strlen(wanted_text)) &&
      memmem(body, size, connection->mark, strlen(connection->mark))) {
    latencies[good++] = latency;
  } else if (status == 503) {
    shed++;
    if (!strcasestr(headers, "\nretry-after:")) bare_503s++;
  } else if (wrong++ == 0) {
    fprintf(stderr, "%d %.*s", status, size < 500 ? (int)size : 500, body);
  }
}

static void offer(Connection *connection) {
  connection->mark = NULL;
  if (rate > 0) connection->next_idle = idle, idle = connection;
  else if (may_send(now())) send_next(connection, now());
}

static void take_reply(Connection *connection) {
  if (receive(connection)) {
    char *body, *end = split_reply(connection->unread, connection->unread + connection->length, &body);
    if (!end) return;
    if (connection->mark) judge(connection, connection->unread, body, end - body);
  } else {
    if (connection->mark) dropped++;
    close(connection->socket);
    dial(connection);
  }
  connection->length = 0;
  if (connection->mark) waiting--, offer(connection);
}

static void poll_replies(int timeout_ms) {
  struct epoll_event events[EVENTS_AT_ONCE];
  int ready = epoll_wait(poller, events, EVENTS_AT_ONCE, timeout_ms);
  for (int at = 0; at < ready; at++) take_reply(events[at].data.ptr);
}

// With a rate, a request that finds no idle connection waits for one, and that counts as part of its latency.
static void send_all(Connection *connections, int connection_count) {
  for (int at = 0; at < connection_count; at++) {
    if (is_storm) dial(&connections[at]);
    offer(&connections[at]);
  }
  for (double at; may_send(at = now());) {
    double due_at = at + 0.01;
    for (; idle && sent < count && (due_at = started_at + sent / rate) <= at; idle = idle->next_idle) send_next(idle, due_at);
    poll_replies(idle ? 1 + (due_at > at ? due_at - at : 0) * 1000 : 10);
  }
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

int main(int argc, char **argv) {
  require(argc == 13, "usage: crowd PORT CONNECTIONS SECONDS COUNT RATE PATIENCE STATUS TEXT HEAD TAIL RECORD_BYTES IS_STORM");
  port = atoi(argv[1]);
  int connection_count = atoi(argv[2]);
  seconds = atof(argv[3]);
  count = atol(argv[4]);
  rate = atof(argv[5]);
  double patience = atof(argv[6]);
  wanted_status = atoi(argv[7]);
  wanted_text = argv[8];
  parts[0] = (struct iovec){argv[9], strlen(argv[9])};
  parts[2] = (struct iovec){argv[10], strlen(argv[10])};
  size_t record_bytes = atol(argv[11]);
  is_storm = atoi(argv[12]);

  record = records = malloc(record_bytes);
  records_end = records + record_bytes;
  require(fread(records, record_bytes, 1, stdin) == 1, "records");
  latencies = calloc(count, sizeof(double));
  signal(SIGPIPE, SIG_IGN);
  poller = epoll_create1(0);
  Connection *connections = calloc(connection_count, sizeof(Connection));
  for (int at = 0; !is_storm && at < connection_count; at++) {
    dial(&connections[at]);
    require(write(connections[at].socket, GREETING, strlen(GREETING)) > 0, "greeting");
  }
  for (int at = 0; !is_storm && at < connection_count; at++) await_greeting(&connections[at]);
  puts("connected");
  fflush(stdout);
  getchar();

  double cpu_before = time_on(CLOCK_PROCESS_CPUTIME_ID);
  started_at = now();
  send_all(connections, connection_count);
  double sent_at = now();
  while (waiting > 0 && now() - sent_at < patience) poll_replies(10);
  double ended_at = waiting > 0 || last_reply_at < sent_at ? now() : last_reply_at;
  double cpu = time_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_before;
  for (int at = 0; at < connection_count; at++) close(connections[at].socket);

  qsort(latencies, good, sizeof(double), ascending);
  printf("{\"sent\":%ld,\"good\":%ld,\"shed\":%ld,\"bare503s\":%ld,\"wrong\":%ld,\"dropped\":%ld,\"abandoned\":%ld,"
         "\"seconds\":%f,\"secondsAgo\":%f,\"p50Ms\":%f,\"p99Ms\":%f,\"slowestMs\":%f,\"cpuSeconds\":%f}\n",
         sent, good, shed, bare_503s, wrong, dropped, waiting, ended_at - started_at, now() - ended_at,
         latencies[good / 2] * 1000, latencies[good * 99 / 100] * 1000, slowest * 1000, cpu);
}
