/* Serving a request with a chain: plan the jobs, check them, run them. */
#ifndef TOOLS_OPERATE_H
#define TOOLS_OPERATE_H

#include "chain.h"
#include "command.h"

/* Both print why they fail. The first is the command of each of the library's operations. */
calo_status operate(const request *asked);
calo_status operate_chain(const request *asked, const chain *steps);

#endif
