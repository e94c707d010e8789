// Prints each change once.
//   mvn -q dependency:copy-dependencies -DoutputDirectory=lib && java -cp 'lib/*' Consume.java
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

public class Consume {
  static final Map<Integer, GenericDatumReader<GenericRecord>> readers = new HashMap<>();

  /** A value is a zero byte, the schema's id in four bytes, and the Avro body. */
  static GenericRecord decode(byte[] value) throws IOException {
    int id = ByteBuffer.wrap(value).getInt(1);
    if (!readers.containsKey(id)) {
      var address = URI.create(System.getenv("SCHEMA_REGISTRY_URL") + "/schemas/ids/" + id);
      try (var answer = address.toURL().openStream()) {
        var schema = new ObjectMapper().readTree(answer).get("schema").asText();
        readers.put(id, new GenericDatumReader<>(new Schema.Parser().parse(schema)));
      }
    }
    return readers.get(id).read(null, DecoderFactory.get().binaryDecoder(value, 5, value.length - 5, null));
  }

  static Map<String, String> login(Map<String, String> env) {
    if (!env.containsKey("KAFKA_SASL_MECHANISM")) return Map.of();
    var mechanism = env.get("KAFKA_SASL_MECHANISM").toUpperCase(Locale.ROOT);
    var module = mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule";
    return Map.of(
        "security.protocol", "true".equals(env.get("KAFKA_TLS")) ? "SASL_SSL" : "SASL_PLAINTEXT",
        "sasl.mechanism", mechanism,
        "sasl.jaas.config", "org.apache.kafka.common.security.%s required username=\"%s\" password=\"%s\";"
            .formatted(module, env.get("KAFKA_SASL_USERNAME"), env.get("KAFKA_SASL_PASSWORD")));
  }

  public static void main(String[] args) throws IOException {
    var out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    var prefix = System.getenv().getOrDefault("FRESHET_TOPIC_PREFIX", "freshet.");
    var config = new HashMap<String, Object>(login(System.getenv()));
    config.put("bootstrap.servers", System.getenv("KAFKA_BROKERS"));
    config.put("group.id", "example-java-" + prefix);
    config.put("auto.offset.reset", "earliest");

    // A real consumer stores this beside what it writes, in the same transaction.
    var highestSeq = new HashMap<String, Long>();

    try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer())) {
      consumer.subscribe(List.of(prefix + "changes"));
      while (true) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          if (record.value() == null) {
            out.println("erased " + record.key());
            continue;
          }
          var change = decode(record.value());
          long seq = (Long) change.get("seq");
          if (seq <= highestSeq.getOrDefault(record.key(), 0L)) continue;
          highestSeq.put(record.key(), seq);
          var item = (GenericRecord) change.get("item");
          var title = item == null ? null : item.get("title");
          out.println(change.get("change") + " " + record.key() + " " + (title == null ? "-" : title));
        }
      }
    }
  }
}
