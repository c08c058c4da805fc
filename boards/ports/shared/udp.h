/* The link of a board with lwIP: one socket that never waits. The two functions with a context are
 * for an ocelli_board. */
#ifndef CAMERA_UDP_H_
#define CAMERA_UDP_H_

#include "core/ocelli.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The network need not be up yet. */
ocelli_error udp_link_open(const ocelli_node_config* config);

void udp_link_transmit(void* context, uint64_t to, const uint8_t* bytes, size_t size);
size_t udp_link_receive(void* context, uint8_t* bytes, size_t capacity, uint64_t* from);

#ifdef __cplusplus
}
#endif

#endif /* CAMERA_UDP_H_ */
