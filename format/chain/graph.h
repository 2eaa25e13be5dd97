/* The second half of reading a chain: the order of its steps, and whether each binding can ever hold a value. */
#pragma once
#include "format/chain/chain.h"

/* Takes each step's `needs` as all the steps that it names, and leaves `needs`, `before`, `stage` and `order` set. */
SW_MUST_CHECK bool sw_chain_order(sw_chain *chain, sw_error **err);
SW_MUST_CHECK bool sw_chain_check_bindings(const sw_chain *chain, sw_error **err);
