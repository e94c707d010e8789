import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Arguments: `produce` or `consume`, a topic, and the client's configs as name=value. A value is in base64. */
public class JavaClient {
  public static void main(String[] args) throws Exception {
    Map<String, Object> configs = new HashMap<>();
    for (int i = 2; i < args.length; i++) configs.put(args[i].split("=")[0], args[i].split("=")[1]);
    if (args[0].equals("produce")) produce(args[1], configs);
    else consume(args[1], configs);
  }

  /** Each line of the input is a codec, a key and a value. */
  static void produce(String topic, Map<String, Object> configs) throws Exception {
    Map<String, KafkaProducer<String, byte[]>> producers = new HashMap<>();
    for (String line : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
      String[] fields = line.split(" ");
      configs.put("compression.type", fields[0]);
      producers
          .computeIfAbsent(fields[0], codec -> new KafkaProducer<>(configs, new StringSerializer(), new ByteArraySerializer()))
          .send(new ProducerRecord<>(topic, fields[1], Base64.getDecoder().decode(fields[2])));
    }
    producers.values().forEach(KafkaProducer::close);
  }

  /** Prints each record's partition, key and value until the input ends. */
  static void consume(String topic, Map<String, Object> configs) throws Exception {
    Thread input = new Thread(() -> new BufferedReader(new InputStreamReader(System.in)).lines().count());
    input.start();
    try (var consumer = new KafkaConsumer<>(configs, new StringDeserializer(), new ByteArrayDeserializer())) {
      consumer.subscribe(List.of(topic));
      while (input.isAlive()) {
        for (var record : consumer.poll(Duration.ofMillis(200))) {
          String value = record.value() == null ? "" : Base64.getEncoder().encodeToString(record.value());
          System.out.println(record.partition() + " " + record.key() + " " + value);
        }
      }
    }
  }
}
