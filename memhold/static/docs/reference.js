// Draws the API reference from the served OpenAPI document. Text only ever becomes text nodes.

const api = await (await fetch("/openapi.json")).json();

const BOUNDS = ["minimum", "maximum", "minItems", "maxItems", "x-min-bytes", "x-max-bytes", "default"];

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children.filter(Boolean));
  return node;
}

const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? element("code", part) : part));

function resolve(node) {
  const { $ref, allOf, ...own } = node;
  const parts = $ref
    ? [
        $ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], api),
      ]
    : (allOf ?? []);
  return [...parts.map(resolve), own].reduce((whole, part) => ({
    ...whole,
    ...part,
    properties: (whole.properties || part.properties) && { ...whole.properties, ...part.properties },
    required: part.required?.concat?.(whole.required ?? []) ?? part.required ?? whole.required,
  }));
}

function typeOf(schema) {
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return [...new Set(choices.map((choice) => typeOf(resolve(choice))))].join(" | ");
  if ("const" in schema) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  const type = [schema.format ?? schema.type ?? "any"].flat().join(" | ");
  const bounds = BOUNDS.filter((key) => key in schema && !(Math.abs(schema[key]) > Number.MAX_SAFE_INTEGER));
  return [type, ...bounds.map((key) => `${key.replace("x-", "")} ${JSON.stringify(schema[key])}`)].join(", ");
}

function fields(node) {
  const schema = resolve(node);
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return choices.flatMap(fields).flatMap((list, index) => (index ? [element("small", "or"), list] : list));
  if (schema.items) return fields(schema.items);
  const rows = Object.entries(schema.properties ?? {});
  return rows.length
    ? [element("ul", ...rows.map(([name, child]) => field(name, schema.required?.includes(name), child)))]
    : [];
}

function field(name, isRequired, node) {
  const schema = resolve(node);
  const label = element("code", element("b", isRequired ? name : `${name}?`), `: ${typeOf(schema)} `);
  const isCommon = node.$ref?.match(/\/(Id|Millis)$/);
  return element("li", label, !isCommon && element("small", ...prose(schema.description)), ...fields(node));
}

function details(operation) {
  const body = operation.requestBody?.content["application/json"].schema;
  const parameters = (operation.parameters ?? []).map(resolve);
  const needs = operation["x-capabilities"]?.map((name) => `\`${name}\``).join(" and ");
  return [
    element("p", ...prose(`${needs ? `Needs ${needs}. ` : ""}${operation.description ?? ""}`)),
    parameters.length && element("h3", "Parameters"),
    parameters.length && element("ul", ...parameters.map((each) => field(each.name, each.required, each.schema))),
    ...(body ? [element("h3", "Body"), ...fields(body)] : []),
    ...Object.entries(operation.responses).flatMap(([status, node]) => {
      const { description, content } = resolve(node);
      const schema = status < 300 && content?.["application/json"]?.schema;
      return [element("h3", `${status} `, element("small", ...prose(description))), ...(schema ? fields(schema) : [])];
    }),
  ].filter(Boolean);
}

const main = document.querySelector("main");
for (const tag of api.tags) {
  const id = tag.name.toLowerCase().replaceAll(" ", "-");
  document.querySelector("nav").append(Object.assign(element("a", tag.name), { href: `#${id}` }));
  main.append(Object.assign(element("h2", tag.name), { id }), element("p", ...prose(tag.description)));
  for (const [path, methods] of Object.entries(api.paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      if (!operation.tags.includes(tag.name)) continue;
      const title = element(
        "summary",
        element("code", element("b", method.toUpperCase()), ` ${path} `),
        element("small", operation.summary),
      );
      const section = element("details", title);
      section.addEventListener("toggle", () => section.append(...details(operation)), { once: true });
      main.append(section);
    }
  }
}
// The browser looked for the fragment before the sections existed.
document.getElementById(location.hash.slice(1))?.scrollIntoView();
