SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  // By default it has another host validate the spec.
  validatorUrl: null,
});
