/* One request on one libcurl handle: its options, and what to do about its outcome. */
#include "swpm/sources/http_transfer.h"
#include "swpm/sources/url.h"
#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

enum {
    DEFAULT_MAX_BYTES = 16 * 1024 * 1024,
    MAX_ERROR_PAGE_BYTES = 128 * 1024,
    MAX_REDIRECTS = 8,
    MAX_RETRY_AFTER_SECONDS = 60,
    FIRST_BACK_OFF_MS = 100,
    STALL_BYTES_A_SECOND = 64,
    RECEIVE_BUFFER_BYTES = 96 * 1024,
    SPOOL_WRITE_BYTES = 128 * 1024,
};

#define SET(transfer, option, value) (transfer)->settings->curl->curl_easy_setopt((transfer)->easy, option, value)
#define GET(transfer, info, out) (transfer)->settings->curl->curl_easy_getinfo((transfer)->easy, info, out)

static bool is_success(long status)
{
    return status >= 200 && status < 300;
}

static bool has_content(const sw_http_request *request)
{
    return request->upload || request->content.data;
}

static void begin_response(sw_transfer *transfer)
{
    curl_off_t announced = 0;
    GET(transfer, CURLINFO_RESPONSE_CODE, &transfer->response.status);
    GET(transfer, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    if (announced > 0 && announced <= SW_BODY_MEMORY_MAX)
        sw_buf_reserve(&transfer->response.body.bytes, (size_t)announced);
}

static bool spool_waiting(sw_transfer *transfer)
{
    const bool kept =
        sw_body_append(&transfer->response.body, sw_buf_view(&transfer->waiting), NULL, &transfer->failure);
    sw_buf_set_length(&transfer->waiting, 0);
    if (kept && transfer->request.hash_ahead)
        sw_body_hash_ahead(&transfer->response.body);
    return kept;
}

/* libcurl hands over 16 KiB at a time, and a file takes large writes much faster. */
static bool keep_received(sw_transfer *transfer, sw_str bytes)
{
    if (!transfer->response.body.in_file)
        return sw_body_append(&transfer->response.body, bytes, transfer->request.spool_dir, &transfer->failure);
    const size_t room =
        SPOOL_WRITE_BYTES - (transfer->response.body.size + transfer->waiting.length) % SPOOL_WRITE_BYTES;
    sw_buf_add(&transfer->waiting, sw_str_slice(bytes, 0, room));
    if (bytes.length >= room && !spool_waiting(transfer))
        return false;
    sw_buf_add(&transfer->waiting, sw_str_slice(bytes, room, bytes.length));
    return true;
}

static size_t on_received(const char *data, size_t size, size_t count, void *user)
{
    sw_transfer *transfer = user;
    sw_body *body = &transfer->response.body;
    const sw_str bytes = {data, size * count};
    if (transfer->response.status == 0)
        begin_response(transfer);
    const uint64_t max_bytes = transfer->request.max_bytes ? transfer->request.max_bytes : DEFAULT_MAX_BYTES;
    if (!is_success(transfer->response.status)) {
        transfer->cut_short = body->size + bytes.length > MAX_ERROR_PAGE_BYTES;
        return !transfer->cut_short && sw_body_append(body, bytes, NULL, NULL) ? bytes.length : 0;
    }
    if (body->size + transfer->waiting.length + bytes.length > max_bytes) {
        sw_body_refuse_size(transfer->request.url, max_bytes, &transfer->failure);
        return 0;
    }
    return keep_received(transfer, bytes) ? bytes.length : 0;
}

static size_t on_upload(char *room, size_t size, size_t count, void *user)
{
    sw_transfer *transfer = user;
    const ssize_t filled = pread(transfer->request.upload->fd, room, size * count, (off_t)transfer->uploaded);
    if (filled < 0) {
        sw_error_set_errno(&transfer->failure, errno, "cannot read what is to be sent");
        return CURL_READFUNC_ABORT;
    }
    transfer->uploaded += (uint64_t)filled;
    return (size_t)filled;
}

/* libcurl starts over by itself when a kept connection turns out to be closed. */
static int on_upload_seek(void *user, curl_off_t offset, int origin)
{
    ((sw_transfer *)user)->uploaded = (uint64_t)offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK;
}

static void add_header(sw_transfer *transfer, const char *line)
{
    transfer->headers = transfer->settings->curl->curl_slist_append(transfer->headers, line);
}

static void set_content(sw_transfer *transfer)
{
    const sw_http_request *request = &transfer->request;
    const sw_body *upload = request->upload;
    if (upload && upload->in_file) {
        SET(transfer, CURLOPT_POST, 1L);
        SET(transfer, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)upload->size);
        SET(transfer, CURLOPT_READFUNCTION, on_upload);
        SET(transfer, CURLOPT_READDATA, transfer);
        SET(transfer, CURLOPT_SEEKFUNCTION, on_upload_seek);
        SET(transfer, CURLOPT_SEEKDATA, transfer);
    } else {
        const sw_str content = upload ? sw_buf_view(&upload->bytes) : request->content;
        SET(transfer, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)content.length);
        SET(transfer, CURLOPT_POSTFIELDS, content.data ? content.data : "");
    }
}

static void set_credentials(sw_transfer *transfer, const sw_credentials *credentials)
{
    if (credentials->aws_signing) { /* Only a signature travels, so plain HTTP gives nothing away. */
        SET(transfer, CURLOPT_AWS_SIGV4, credentials->aws_signing);
        SET(transfer, CURLOPT_USERNAME, credentials->user);
        SET(transfer, CURLOPT_PASSWORD, credentials->password);
        return;
    }
    const char *netrc_file = credentials->netrc ? transfer->settings->netrc_file : NULL;
    const bool encrypted = sw_url_is_https(transfer->url);
    if ((!credentials->token && !credentials->user && !netrc_file) ||
        (!encrypted && !sw_url_is_loopback(transfer->url)))
        return;
    if (!encrypted)
        SET(transfer, CURLOPT_PROXY, ""); /* A proxy would carry them off this machine in the clear. */
    if (credentials->token) {
        SET(transfer, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        SET(transfer, CURLOPT_XOAUTH2_BEARER, credentials->token);
    } else if (credentials->user) {
        SET(transfer, CURLOPT_USERNAME, credentials->user);
        SET(transfer, CURLOPT_PASSWORD, credentials->password ? credentials->password : "");
    } else {
        SET(transfer, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
        SET(transfer, CURLOPT_NETRC_FILE, netrc_file);
    }
}

static void set_connection(sw_transfer *transfer)
{
    const sw_transfer_settings *settings = transfer->settings;
    SET(transfer, CURLOPT_PROTOCOLS_STR, "http,https");
    SET(transfer, CURLOPT_NOSIGNAL, 1L);
    SET(transfer, CURLOPT_CONNECTTIMEOUT, settings->stall_seconds);
    SET(transfer, CURLOPT_LOW_SPEED_TIME, settings->stall_seconds + transfer->request.patience_seconds);
    SET(transfer, CURLOPT_LOW_SPEED_LIMIT, (long)STALL_BYTES_A_SECOND);
    SET(transfer, CURLOPT_TIMEOUT, (long)transfer->request.timeout_seconds);
    if (!transfer->is_one_of_many)
        SET(transfer, CURLOPT_BUFFERSIZE, (long)RECEIVE_BUFFER_BYTES);
    if (!sw_url_is_https(transfer->url))
        return;
    SET(transfer, CURLOPT_PIPEWAIT, 1L); /* One multiplexed connection, if the server has HTTP/2. */
    const char *ca_file = transfer->request.ca_file ? transfer->request.ca_file : settings->ca_file;
    /* The system has its authorities in a folder, where only the one that is needed is read, and in a file, which takes
     * longer to parse than a whole install. Without the folder, libcurl parses the file once, not for each connection.
     */
    transfer->trusts_folder = !ca_file && !settings->needs_bundle;
    SET(transfer, transfer->trusts_folder ? CURLOPT_CAINFO : CURLOPT_CAPATH, NULL);
    if (ca_file) {
        SET(transfer, CURLOPT_CAINFO, ca_file);
        SET(transfer, CURLOPT_PROXY_CAINFO, ca_file);
    }
}

static void forget_attempt(sw_transfer *transfer)
{
    sw_http_response_release(&transfer->response);
    sw_buf_release(&transfer->waiting);
    sw_error_clear(&transfer->failure);
    transfer->settings->curl->curl_slist_free_all(SW_STEAL(transfer->headers));
    transfer->uploaded = 0;
    transfer->resume_ns = 0;
    transfer->cut_short = transfer->trusts_folder = false;
    transfer->detail[0] = '\0';
}

void sw_transfer_prepare(sw_transfer *transfer)
{
    const sw_http_request *request = &transfer->request;
    forget_attempt(transfer);
    transfer->settings->curl->curl_easy_reset(transfer->easy);
    SET(transfer, CURLOPT_URL, transfer->url);
    SET(transfer, CURLOPT_PRIVATE, transfer);
    SET(transfer, CURLOPT_ERRORBUFFER, transfer->detail);
    SET(transfer, CURLOPT_USERAGENT, "swpm");
    SET(transfer, CURLOPT_ACCEPT_ENCODING, "gzip");
    SET(transfer, CURLOPT_WRITEFUNCTION, on_received);
    SET(transfer, CURLOPT_WRITEDATA, transfer);
    set_connection(transfer);
    if (has_content(request)) {
        set_content(transfer);
        /* Waiting for "100 Continue" is a round trip. But libcurl would sign this header, which it does not send. */
        if (!request->credentials || !request->credentials->aws_signing)
            add_header(transfer, "Expect:");
    }
    if (sw_equal(request->method, "HEAD"))
        SET(transfer, CURLOPT_NOBODY, 1L);
    else
        SET(transfer, CURLOPT_CUSTOMREQUEST, request->method);
    /* We follow redirects ourselves, because libcurl would let other headers and netrc's default entry follow. */
    if (sw_url_same_origin(request->url, transfer->url)) {
        for (const char *const *line = request->headers; line && *line; line++)
            add_header(transfer, *line);
        if (request->credentials)
            set_credentials(transfer, request->credentials);
    }
    SET(transfer, CURLOPT_HTTPHEADER, transfer->headers);
}

static bool follow_redirect(sw_transfer *transfer, const char *target, sw_error **err)
{
    const char *url = transfer->request.url;
    if (++transfer->redirects > MAX_REDIRECTS)
        return sw_error_raise(err, SW_FAILED, "unreachable", "`%s` redirects more than %d times", url, MAX_REDIRECTS);
    if (!sw_url_is_http(target) || (sw_url_is_https(transfer->url) && !sw_url_is_https(target)))
        return sw_error_raise(err, SW_FAILED, "unreachable", "`%s` redirects to a place that is not %s", url,
                              sw_url_is_https(transfer->url) ? "HTTPS" : "HTTP or HTTPS");
    if (has_content(&transfer->request) && !sw_url_same_origin(url, target)) {
        sw_error_raise(err, SW_FAILED, "unreachable", "`%s` redirects an upload to another server", url);
        return sw_error_hint(err, "use the address that it redirects to, if you trust it");
    }
    transfer->url = sw_arena_text(transfer->arena, target);
    return true;
}

static bool is_passing_fault(const sw_transfer *transfer, CURLcode result)
{
    const long status = transfer->response.status;
    switch (result) {
    case CURLE_OK: return status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
    case CURLE_OPERATION_TIMEDOUT: return transfer->retries == 0; /* Each of these has cost a long wait already. */
    case CURLE_COULDNT_CONNECT:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM: return true;
    default: return false;
    }
}

static bool plan_retry(sw_transfer *transfer, CURLcode result, int64_t *delay_ms)
{
    if (transfer->request.no_retry || transfer->retries >= transfer->settings->retries ||
        !is_passing_fault(transfer, result))
        return false;
    curl_off_t asked_seconds = 0;
    GET(transfer, CURLINFO_RETRY_AFTER, &asked_seconds);
    if (asked_seconds > MAX_RETRY_AFTER_SECONDS)
        return false;
    /* The random part keeps clients that failed together from coming back together. */
    const uint32_t back_off = (uint32_t)FIRST_BACK_OFF_MS << transfer->retries++;
    const int64_t own_ms = back_off + randombytes_uniform(back_off);
    *delay_ms = SW_MAX(SW_MAX(asked_seconds, 0) * 1000, own_ms);
    return true;
}

static void explain_failure(const sw_transfer *transfer, CURLcode result, sw_error **err)
{
    const char *cause = transfer->detail[0] ? transfer->detail : transfer->settings->curl->curl_easy_strerror(result);
    if (result == CURLE_PARTIAL_FILE)
        cause = "the download was cut off";
    if (result == CURLE_OPERATION_TIMEDOUT)
        cause = "the server took too long to answer";
    sw_error_raise(err, SW_FAILED, "unreachable", "%s", cause);
    sw_error_wrap(err, "cannot reach `%s`", transfer->request.url);
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
        sw_error_hint(err, "for a private certificate authority, name its certificate in SWPM_CA_FILE");
    else if (result == CURLE_OPERATION_TIMEDOUT)
        sw_error_hint(err, "try again, or allow more seconds with SWPM_HTTP_TIMEOUT");
    else
        sw_error_hint(err, "check the address, your connection and any proxy, then try again");
}

sw_transfer_outcome sw_transfer_judge(sw_transfer *transfer, CURLcode result, int64_t *delay_ms, sw_error **err)
{
    *delay_ms = 0;
    if (transfer->failure || (transfer->waiting.length && !spool_waiting(transfer))) {
        sw_error_move(err, &transfer->failure);
        return SW_TRANSFER_FAILED;
    }
    if (transfer->cut_short)
        result = CURLE_OK;
    GET(transfer, CURLINFO_RESPONSE_CODE, &transfer->response.status);
    const char *target = NULL;
    if (result == CURLE_OK && transfer->response.status / 100 == 3)
        GET(transfer, CURLINFO_REDIRECT_URL, &target);
    if (target)
        return follow_redirect(transfer, target, err) ? SW_TRANSFER_AGAIN : SW_TRANSFER_FAILED;
    if (result == CURLE_PEER_FAILED_VERIFICATION && transfer->trusts_folder) {
        transfer->settings->needs_bundle = true; /* People append their own authority to the file alone. */
        return SW_TRANSFER_AGAIN;
    }
    if (plan_retry(transfer, result, delay_ms))
        return SW_TRANSFER_AGAIN;
    if (result != CURLE_OK) {
        explain_failure(transfer, result, err);
        return SW_TRANSFER_FAILED;
    }
    return sw_body_rewind(&transfer->response.body, err) ? SW_TRANSFER_ANSWERED : SW_TRANSFER_FAILED;
}

int64_t sw_transfer_latency_us(const sw_transfer *transfer)
{
    curl_off_t sent = 0;
    curl_off_t answered = 0;
    GET(transfer, CURLINFO_PRETRANSFER_TIME_T, &sent);
    GET(transfer, CURLINFO_STARTTRANSFER_TIME_T, &answered);
    return answered - sent;
}

void sw_transfer_clear(sw_transfer *transfer)
{
    forget_attempt(transfer);
    sw_arena_free(transfer->arena);
    *transfer = (sw_transfer){.settings = transfer->settings, .easy = transfer->easy};
}

void sw_http_response_release(sw_http_response *response)
{
    sw_body_release(&response->body);
    response->status = 0;
}
