/* A host's own protobuf-c, cJSON and utf8proc, which answer as no real one does and would break spfast. */
const char *protobuf_c_version(void) {
  return "own";
}
const char *cJSON_Version(void) {
  return "own";
}
const char *utf8proc_version(void) {
  return "own";
}
void *protobuf_c_message_unpack(void) {
  return 0;
}
int cJSON_IsObject(void) {
  return 0;
}
void *utf8proc_get_property(void) {
  return 0;
}
