/* The program as a CGI, for one request, or as a FastCGI, for many. */
#pragma once
#include "registry-server/http/router.h"

/* A process id. A FastCGI ends when that is no longer its parent, so that a killed `serve` leaves nothing running. */
#define HTTP_PARENT_VARIABLE "SWPM_REGISTRY_PARENT"

/* True when a web server started us: GATEWAY_INTERFACE is set, or standard input is a listening socket.
 * Ask before reading the arguments, into which a CGI server may put the words of a query. */
bool http_gateway_is_present(void);
/* Answers until the web server is done with us, and returns the exit status. */
int http_gateway_run(const http_application *application);
