#include "udp.h"

#if __has_include("lwip/sockets.h")
#include "lwip/sockets.h"
#else
#include <netinet/in.h>
#include <sys/socket.h>
#endif

static int link_socket = -1;
static uint16_t link_port;

/* A node's address is the IPv4 address above the port. */
static struct sockaddr_in to_socket_address(uint64_t address) {
  return (struct sockaddr_in){.sin_family = AF_INET,
                              .sin_port = htons((uint16_t)address),
                              .sin_addr = {htonl((uint32_t)(address >> 16))}};
}

ocelli_error udp_link_open(const ocelli_node_config* config) {
  link_port = config->paper_format ? OCELLI_PAPER_PORT : OCELLI_PORT;
  const struct sockaddr_in any = to_socket_address(link_port);
  const int yes = 1;
  link_socket = socket(AF_INET, SOCK_DGRAM, 0);
  if (link_socket < 0 || setsockopt(link_socket, SOL_SOCKET, SO_BROADCAST, &yes, sizeof yes) != 0 ||
      bind(link_socket, (const struct sockaddr*)&any, sizeof any) != 0) {
    return "cannot open the UDP socket";
  }
  return NULL;
}

/* A packet that cannot be sent is lost like any other. */
void udp_link_transmit(void* context, uint64_t to, const uint8_t* bytes, size_t size) {
  (void)context;
  const uint64_t broadcast = (uint64_t)UINT32_MAX << 16 | link_port;
  const struct sockaddr_in address = to_socket_address(to == OCELLI_EVERYONE ? broadcast : to);
  sendto(link_socket, bytes, size, MSG_DONTWAIT, (const struct sockaddr*)&address, sizeof address);
}

size_t udp_link_receive(void* context, uint8_t* bytes, size_t capacity, uint64_t* from) {
  (void)context;
  struct sockaddr_in address;
  socklen_t length = sizeof address;
  const long size =
      recvfrom(link_socket, bytes, capacity, MSG_DONTWAIT, (struct sockaddr*)&address, &length);
  if (size <= 0) return 0;
  *from = (uint64_t)ntohl(address.sin_addr.s_addr) << 16 | ntohs(address.sin_port);
  return (size_t)size;
}
