/* An agent loop over the project's skills, for any OpenAI-compatible server such as Ollama or llama.cpp.
 *
 *     cc agent_loop.c $(pkg-config --cflags --libs swpm jansson libcurl) -o agent_loop
 *     ./agent_loop http://localhost:11434/v1 MODEL "TASK"
 */
#include <curl/curl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <swpm.h>

enum { MAX_TURNS = 10 };

static void fail(const char *why)
{
    fprintf(stderr, "%s\n", why);
    exit(1);
}

/* Parses and frees what a function of libswpm left in *json. */
static json_t *answer(swpm_status status, char **json)
{
    if (status != SWPM_OK)
        fail(*json);
    json_t *value = json_loads(*json, JSON_DECODE_ANY, NULL);
    swpm_free(*json);
    return value;
}

static json_t *ask_model(const char *url, const json_t *body)
{
    char endpoint[1024];
    snprintf(endpoint, sizeof(endpoint), "%s/chat/completions", url);
    char *sent = json_dumps(body, 0);
    FILE *received = tmpfile();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, endpoint);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, sent);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, received);
    if (!received || curl_easy_perform(curl) != CURLE_OK || fseek(received, 0, SEEK_SET) != 0)
        fail("cannot reach the model");
    json_t *response = json_loadf(received, 0, NULL);
    json_t *message = NULL;
    if (json_unpack(response, "{s:[{s:O}]}", "choices", "message", &message) != 0)
        fail("the model's answer holds no message");
    json_decref(response);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    fclose(received);
    free(sent);
    return message;
}

static bool ask_user(void *user, const char *question)
{
    (void)user;
    json_t *parsed = json_loads(question, 0, NULL);
    fprintf(stderr, "%s [y/N] ", json_string_value(json_object_get(parsed, "text")));
    json_decref(parsed);
    char line[64];
    return fgets(line, sizeof(line), stdin) && line[0] == 'y';
}

static json_t *tools_for(swpm *skills, const char *task)
{
    char *json = NULL;
    json_t *found = answer(swpm_find(skills, task, 5, &json), &json);
    json_t *callable = json_array();
    for (size_t i = 0; i < json_array_size(found); i++)
        if (json_is_string(json_object_get(json_array_get(found, i), "tool")))
            json_array_append(callable, json_object_get(json_array_get(found, i), "name"));
    char *names = json_dumps(callable, 0);
    json_t *tools = answer(swpm_declare(skills, "openai", names, &json), &json);
    json_decref(found);
    json_decref(callable);
    free(names);
    return tools;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        fail("usage: agent_loop URL MODEL TASK");
    swpm *skills = NULL;
    char *json = NULL;
    json_decref(answer(swpm_open(NULL, &skills, &json), &json));
    json_t *body = json_pack("{s:s,s:[{s:s,s:s}],s:o}", "model", argv[2], "messages", "role", "user", "content",
                             argv[3], "tools", tools_for(skills, argv[3]));
    json_t *messages = json_object_get(body, "messages");
    for (int turn = 0; turn < MAX_TURNS; turn++) {
        json_t *message = ask_model(argv[1], body);
        json_array_append_new(messages, message);
        if (json_array_size(json_object_get(message, "tool_calls")) == 0) {
            const char *content = json_string_value(json_object_get(message, "content"));
            puts(content ? content : "");
            json_decref(body);
            swpm_close(skills);
            return 0;
        }
        char *calls = json_dumps(json_object_get(message, "tool_calls"), 0);
        const swpm_request request = {.vendor = "openai", .arguments = calls, .confirm = ask_user};
        json_t *results = answer(swpm_call(skills, &request, &json), &json);
        json_array_extend(messages, results);
        json_decref(results);
        free(calls);
    }
    fail("the model did not finish");
}
