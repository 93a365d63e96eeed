server.address: 127.0.0.1
server.port: 0
spring.main.banner-mode: "off"
logging.level.root: warn
# Some handlers throw on purpose.
logging.level.org.apache.catalina.core: "off"
