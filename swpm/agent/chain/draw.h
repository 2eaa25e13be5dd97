/* A chain, for people and programs to look at. */
#pragma once
#include "format/chain/chain.h"

void sw_chain_draw(const sw_chain *chain, sw_buf *out);         /* Stage by stage. Not yet safe for a terminal. */
void sw_chain_draw_mermaid(const sw_chain *chain, sw_buf *out); /* A flowchart for a Markdown page. */
json_t *sw_chain_to_json(const sw_chain *chain);                /* The caller owns it. */
