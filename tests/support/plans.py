"""Neo4j's plans, as its driver gives them."""


def operators(plan):
    return [plan, *(step for child in plan.get("children", []) for step in operators(child))]
