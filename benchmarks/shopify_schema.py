"""Validates Huoji's Shopify queries, and the stand-in's schema, against Shopify's own schema.

    python -m benchmarks.shopify_schema admin_2026-04.json.gz

The file is the Admin API's introspection, in github.com/Shopify/Shopify-AI-Toolkit under
skills/shopify-admin/assets/.
"""

import argparse
import gzip
import json
import sys
from pathlib import Path

import graphql
from graphql.validation import NoDeprecatedCustomRule

from huoji.integrations.shopify import queries
from tests.standins.shopify_schema import SCHEMA


def load(path: Path) -> graphql.GraphQLSchema:
    content = path.read_bytes()
    introspection = json.loads(gzip.decompress(content) if path.suffix == ".gz" else content)
    return graphql.build_client_schema(introspection.get("data", introspection), assume_valid=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schema", type=Path)
    shopify = load(parser.parse_args().schema)
    rules = [*graphql.specified_rules, NoDeprecatedCustomRule]
    problems = [
        f"{query.split()[1].partition('(')[0]}: {error.message}"
        for query in queries.ALL
        for error in graphql.validate(shopify, graphql.parse(query), rules)
    ]
    # The stand-in's schema is a true part of Shopify's if Shopify's only adds to it.
    # The built-in directives are the library's, and differ with its version.
    changes = graphql.find_breaking_changes(SCHEMA, shopify)
    problems += [f"stand-in: {each.description}" for each in changes if "DIRECTIVE" not in each.type.name]
    print(*problems, f"{len(queries.ALL)} queries, {len(problems)} problems", sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
