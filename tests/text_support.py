"""Made-up texts in which each word of a topic occurs once, so that only embeddings can generalise."""

TOPIC_WORDS = {
    "animal": "dog cat horse cow sheep goat rabbit lion tiger wolf deer monkey elephant fox puppy",
    "food": "bread cheese pasta rice soup pizza butter cake salad sandwich sauce pie noodles dessert cookie",
    "vehicle": "car truck bus train bicycle van taxi motorcycle tractor tram jeep sedan wagon scooter ambulance",
}
SENTENCES = ("we saw the {} today", "tell me about this {}", "a photo of my {}")
UNSEEN_WORDS = {"animal": "kitten leopard", "food": "pastry stew", "vehicle": "automobile limousine"}
DIFFICULT_TEXTS = [
    "Naïve CAFÉ, İstanbul & ΟΔΥΣΣΕΥΣ!",
    "don't e-mail me@example.com $5+2^3 ~|`",
    "日本語のテキスト 한국어 привет",
    "zero\u200bwidth\u00adhyphen\tno\u00a0break \ufffd",
    "dog😀 😀 cat — “quoted”…",
    f"{'a' * 101} {'b' * 100} unaffordability",
    "constructor __proto__ ##ing </script>",
]


def create_topic_rows(topics=tuple(TOPIC_WORDS), words_by_topic=TOPIC_WORDS):
    return [
        {"text": SENTENCES[index % len(SENTENCES)].format(word), "topic": topic}
        for topic in topics
        for index, word in enumerate(words_by_topic[topic].split())
    ]


def format_topic_csv():
    return "text,topic\n" + "".join(f"{row['text']},{row['topic']}\n" for row in create_topic_rows())
